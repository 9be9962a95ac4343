# Image files, for the command and the examples. The library itself reads none.
has_images = cpp.has_header('stb/stb_image.h')
if not has_images
  subdir_done()
endif

images_dep = declare_dependency(
  include_directories: private_includes,
  link_with: static_library(
    'images',
    'image_file.cpp',
    'model_input.cpp',
    # The shared library keeps its own copy private.
    is_shared ? meson.project_source_root() / 'compute/message.cpp' : [],
    # Third-party code, so without our warnings.
    link_whole: static_library(
      'stb',
      'stb.cpp',
      override_options: ['warning_level=0', 'optimization=1'],
      build_by_default: false,
    ),
    include_directories: private_includes,
    build_by_default: false,
  ),
)
