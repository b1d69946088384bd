project(
  'crsklearn',
  'cpp',
  meson_version: '>=1.10',
  # Warnings about generated C++ are of no use.
  default_options: ['buildtype=release', 'cpp_std=c++14', 'warning_level=0'],
)

# The Cython modules of each package.
modules = {
  '_documents': ['source'],
  '_documents/readers': ['tables', 'walks'],
  '_documents/targets': ['xml_writer'],
  '_documents/values': ['operations'],
  '_engine/decoding': [
    'beam', 'candidates', 'episodes', 'expansions', 'recording', 'rows', 'stepper', 'task',
  ],
  '_engine/model': ['changes', 'keys', 'matrix', 'optimizer'],
  '_labelling': ['domains', 'task'],
  '_native': ['hash_table'],
  '_user_code': ['reader'],
  'baselines': ['_lattice', '_losses', '_owlqn'],
  'features': [
    '_buffers', '_filler', '_matrices', '_named', '_ngrams', '_spellings', '_sums',
    '_templates', '_vocabulary', '_words',
  ],
  'graphs': ['_task'],
  'learners': ['_beam_actors', '_crank_actor', '_losses', '_returns', '_reward_actors'],
  'parsing': ['_task'],
  'programs': ['_requests', '_run', '_task'],
  'relations': ['_task'],
  'search': ['_frontiers', '_task', '_tree'],
  'spans': ['_case', '_neighbours', '_proposals', '_scanner', '_span_features', '_words'],
  'taggers': ['_order_free', '_passes'],
  'trees': ['_combine', '_text_features'],
  'trees/build': ['_assembly', '_leaf_features'],
  'trees/build/task': ['_builder', '_grammar', '_oracle', '_task', '_tree'],
  'trees/select': [
    '_candidate_features', '_candidates', '_cells', '_groups', '_hints', '_key_likeness', '_lists',
    '_nodes', '_options', '_stretches', '_task',
  ],
}

# Each level takes longer to compile. Only loops over weights gain from more than 2, and code that
# mostly calls Python gains nothing from more than 1. A module has the last level that its path matches.
optimization = {
  '_engine': '3', '_sums': '3', 'baselines': '3',
  '_cyutility': '1', 'recording': '1', 'stepper': '1', '_grammar': '1', '_requests': '1',
  'search': '1', '_documents': '1', '_assembly': '1',
}

py = import('python').find_installation(pure: false)
cpp = meson.get_compiler('cpp')
is_release = get_option('buildtype') == 'release'

# A fused multiply-add rounds only once, so a seed would give another model on Arm. MSVC fuses none.
add_project_arguments(cpp.get_supported_arguments('-ffp-contract=off'), language: 'cpp')

# Parsing the standard headers is a quarter of a module's compile time, so GCC does it once. Meson's
# own `cpp_pch` would repeat it for each module. Under other flags, GCC reads the plain header.
headers = []
if cpp.get_id() == 'gcc' and is_release
  headers = declare_dependency(
    sources: custom_target(
      input: 'crsklearn/_native/precompiled.h',
      output: 'precompiled.h.gch',
      command: [
        cpp.cmd_array(), '-x', 'c++-header', '@INPUT@', '-o', '@OUTPUT@', '-I', py.get_path('include'),
        '-std=' + get_option('cpp_std'), '-O3', '-fPIC', '-DNDEBUG', '-D_FILE_OFFSET_BITS=64',
      ],
    ),
    compile_args: ['-include', 'precompiled.h'],
    include_directories: 'crsklearn/_native',
  )
endif

paths = []
foreach package, names : modules
  foreach name : names
    paths += 'crsklearn' / package / name
  endforeach
endforeach

outputs = ['_cyutility.cpp']
foreach path : paths
  outputs += path.underscorify() + '.cpp'
endforeach
# Each import of an editable install runs Ninja, which must then write nothing: processes that start
# together would damage its log. So the inputs are listed once, with no depfile and nothing always stale.
listing = run_command(py, files('cythonize.py'), check: true, env: {'PYTHONUTF8': '1'})
translated = custom_target(
  'cythonize',
  output: outputs,
  depend_files: listing.stdout().splitlines(),
  command: [py, files('cythonize.py'), paths],
)

fs = import('fs')
index = 0
foreach path : ['crsklearn/_cyutility'] + paths
  level = '2'
  foreach part, own_level : optimization
    level = path.contains(part) ? own_level : level
  endforeach
  py.extension_module(
    fs.name(path),
    translated[index],
    override_options: is_release ? ['optimization=' + level] : [],
    dependencies: headers,
    build_subdir: 'compiled' / fs.parent(path),
    subdir: fs.parent(path),
    install: true,
  )
  index += 1
endforeach

install_subdir('crsklearn', install_dir: py.get_install_dir())
