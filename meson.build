project(
  'weft',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'default_library=static'],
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

cpp.has_header('fmt/core.h', required: true)
cpp.has_header('nlohmann/json.hpp', required: true)
threads_dep = dependency('threads')
opencl_dep = dependency('OpenCL', required: get_option('opencl'))
has_opencl = opencl_dep.found() and cpp.has_header('CL/opencl.hpp', required: get_option('opencl'))
add_project_arguments('-DWEFT_HAS_OPENCL=@0@'.format(has_opencl.to_int()), language: 'cpp')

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

weft_lib = library(
  'weft',
  weft_sources,
  include_directories: private_includes,
  cpp_pch: precompiled,
  link_whole: weft_parts,
  dependencies: [threads_dep, has_opencl ? opencl_dep : []],
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  version: meson.project_version(),
  install: true,
)
weft_dep = declare_dependency(
  include_directories: public_includes,
  link_with: weft_lib,
  dependencies: [threads_dep, has_opencl ? opencl_dep : []],
)
meson.override_dependency('weft', weft_dep)
import('pkgconfig').generate(
  weft_lib,
  # For clients of the C API, which link with a C compiler.
  libraries: ['-lstdc++', '-lm'],
  description: 'Neural networks as C++ graphs, on NEON, AVX and OpenCL kernels',
)

subdir('graph/command')
subdir('examples')
subdir('tests')
subdir('benchmarks')
