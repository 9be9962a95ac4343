project(
  'weft',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'buildtype=release',
    'warning_level=2',
    'werror=false',
    'default_library=static',
    # On Debian without dpkg-dev, Meson would choose lib64, where pkg-config does not look.
    'libdir=lib',
  ],
)

cpp = meson.get_compiler('cpp')
python = find_program('python3')

# Arithmetic is fused only where the code says `fma`, so that targets agree. A section per function
# lets a static link drop the operators that a program never builds. Only what the public headers
# declare is visible.
add_project_arguments(
  '-ffp-contract=off',
  '-fno-math-errno',
  '-fno-semantic-interposition',
  '-ffunction-sections',
  '-fdata-sections',
  '-fvisibility=hidden',
  '-fvisibility-inlines-hidden',
  language: 'cpp',
)
if cpp.get_id() == 'clang'
  # Once, and not again in each file that uses the precompiled header.
  add_project_arguments('-fpch-instantiate-templates', language: 'cpp')
elif host_machine.cpu_family() == 'arm'
  # Or GCC notes, in most files, that it passes arguments differently from GCC 6.
  add_project_arguments('-Wno-psabi', language: 'cpp')
endif

cpp.has_header('fmt/core.h', required: true)
cpp.has_header('nlohmann/json.hpp', required: true)
opencl_dep = dependency('OpenCL', required: get_option('opencl'))
has_opencl = opencl_dep.found() and cpp.has_header('CL/opencl.hpp', required: get_option('opencl'))
add_project_arguments('-DWEFT_HAS_OPENCL=@0@'.format(has_opencl.to_int()), language: 'cpp')
system_deps = [dependency('threads'), has_opencl ? opencl_dep : []]
is_shared = get_option('default_library') != 'static'

# As a subproject, Weft builds only the library unless asked.
wanted = {}
foreach name : ['command', 'examples', 'tests', 'benchmarks']
  wanted += {name: get_option(name).disable_auto_if(meson.is_subproject())}
endforeach

layers = ['compute', 'kernels_neon', 'kernels_cl', 'graph']
public_includes = []
foreach layer : layers
  public_includes += include_directories(layer / 'include')
  install_subdir(layer / 'include/weft', install_dir: get_option('includedir'))
endforeach
private_includes = [public_includes, include_directories('.')]

# Each operator family has a folder of this name in every layer that it needs.
families = ['copy', 'dense', 'detection', 'elementwise', 'indexing', 'normalize', 'pool', 'quantized', 'reduce', 'sampling']

precompiled = meson.current_source_dir() / 'scripts/pch/library.hpp'
weft_sources = []
# Those that run once per plan or per error. They are built for size, with the graph.
planning_sources = []
weft_parts = []
foreach layer : layers
  subdir(layer)
endforeach

# Every build has the archive: the shared library is made from it, and the command, the tests and
# the benchmarks need its private symbols.
weft_archive = static_library(
  'weft',
  weft_sources,
  include_directories: private_includes,
  cpp_pch: precompiled,
  link_whole: weft_parts,
  dependencies: system_deps,
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  install: get_option('default_library') != 'shared',
)
archive_dep = declare_dependency(
  include_directories: public_includes,
  link_with: weft_archive,
  dependencies: system_deps,
)

subdir('scripts/install')
subdir('graph/command')
subdir('examples')
subdir('tests')
subdir('benchmarks')
