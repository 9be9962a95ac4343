# The library as its users get it: `weft_dep`, and the files of pkg-config and CMake.
version = meson.project_version().split('.')
abi_version = version[0] + '.' + version[1]

weft_lib = weft_archive
if is_shared
  weft_lib = shared_library(
    'weft',
    link_whole: weft_archive,
    link_args: ['-Wl,--gc-sections', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
    link_depends: 'exports.map',
    dependencies: system_deps,
    version: meson.project_version(),
    soversion: abi_version,
    install: true,
  )
endif

weft_dep = declare_dependency(
  include_directories: public_includes,
  link_with: weft_lib,
  dependencies: is_shared ? [] : system_deps,
)
meson.override_dependency('weft', weft_dep)

# A C program links with the C compiler, which leaves these out.
runtime = ['-lstdc++', '-lm']
import('pkgconfig').generate(
  weft_lib,
  libraries: is_shared ? [] : runtime,
  libraries_private: get_option('default_library') == 'both' ? runtime + system_deps : [],
  description: 'Neural networks as C++ graphs, on NEON, AVX and OpenCL kernels',
)

foreach name : ['weftConfig.cmake', 'weftConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'version': meson.project_version(),
      'abi_version': abi_version,
      'pointer_bytes': cpp.sizeof('void*'),
      'kind': is_shared ? 'SHARED' : 'STATIC',
      'library': is_shared ? 'libweft.so.' + abi_version : 'libweft.a',
      'has_opencl': has_opencl.to_int(),
      'libdir': get_option('prefix') / get_option('libdir'),
      'includedir': get_option('prefix') / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake/weft',
  )
endforeach
