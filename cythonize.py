"""Translate the Cython modules to C++, for meson.build: ``cythonize.py DEPFILE MODULE_PATH...``.

Starting Cython takes longer than translating a module, so a few processes share them all. Modules
that are up to date are skipped, and what they depend on goes into DEPFILE, for Ninja.
"""

import gc
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from Cython.Build.Dependencies import create_dependency_tree
from Cython.Build.SharedModule import generate_shared_module
from Cython.Compiler.Main import CompilationOptions, compile_single

ROOT = Path(__file__).parent.resolve()
#: Cython's support code would be most of a small module, so it is compiled once, into this.
SHARED = Path("_cyutility.cpp")
DIRECTIVES = {"auto_pickle": False, "binding": False, "emit_code_comments": False}


def translate(source: Path | None, output: Path) -> bool:
    """Return whether it succeeded. Without a source, write the support code."""
    gc.disable()  # collecting takes a fifth of the time, and frees little
    options = CompilationOptions(cplus=True, language_level=3, output_file=str(output))
    if source is None:
        options.shared_c_file_path = str(output.resolve())
        generate_shared_module(options)
        return True
    options.compiler_directives = DIRECTIVES
    options.shared_utility_qualified_name = f"crsklearn.{SHARED.stem}"
    if compile_single(str(source), options, None).num_errors:
        output.unlink(missing_ok=True)
    return output.exists()


def main(depfile: str, *modules: str) -> int:
    tree, needed = create_dependency_tree(quiet=True), set()
    sources = {Path(f"{path.replace('/', '_')}.cpp"): ROOT / f"{path}.pyx" for path in modules}
    stale = {}
    for output, source in {SHARED: None, **sources}.items():
        inputs = {__file__, sys.modules["Cython"].__file__}
        inputs |= tree.all_dependencies(str(source)) if source else set()
        needed |= inputs
        if not output.exists() or max(map(os.path.getmtime, inputs)) >= output.stat().st_mtime:
            stale[output] = source
    names = sorted(Path(name).resolve().as_posix().replace(" ", r"\ ") for name in needed)
    Path(depfile).write_text(f"{SHARED}: {' '.join(names)}\n", "utf-8")
    with ProcessPoolExecutor(min(len(stale), os.cpu_count() or 1, 8) or 1) as pool:
        return not all(list(pool.map(translate, stale.values(), stale)))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
