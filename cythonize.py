"""Translate the Cython modules to C++, for meson.build: ``cythonize.py MODULE_PATH...``.

Starting Cython takes longer than translating a module, so a few processes share them all. Modules
that are up to date are skipped. Without arguments, it lists the files that translating reads.
"""

import gc
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parent.resolve()
#: Cython's support code would be most of a small module, so it is compiled once, into this.
SHARED = Path("_cyutility.cpp")
TOOLS = [__file__, find_spec("Cython").origin]
DIRECTIVES = {"auto_pickle": False, "binding": False, "emit_code_comments": False}


def translate(source: Path | None, output: Path) -> bool:
    """Return whether it succeeded. Without a source, write the support code."""
    from Cython.Build.SharedModule import generate_shared_module
    from Cython.Compiler.Main import CompilationOptions, compile_single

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


def translate_stale(sources: dict[Path, Path | None]) -> bool:
    from Cython.Build.Dependencies import create_dependency_tree

    tree, stale = create_dependency_tree(quiet=True), {}
    for output, source in sources.items():
        inputs = [*TOOLS, *(tree.all_dependencies(str(source)) if source else ())]
        if not output.exists() or max(map(os.path.getmtime, inputs)) >= output.stat().st_mtime:
            stale[output] = source
    with ProcessPoolExecutor(min(len(stale), os.cpu_count() or 1, 8) or 1) as pool:
        return all(list(pool.map(translate, stale.values(), stale)))


def main(*modules: str) -> int:
    if not modules:
        print(*TOOLS, *(ROOT / "crsklearn").rglob("*.p[xy][dx]"), sep="\n")
        return 0
    sources = {SHARED: None}
    sources |= {Path(f"{path.replace('/', '_')}.cpp"): ROOT / f"{path}.pyx" for path in modules}
    return 0 if translate_stale(sources) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
