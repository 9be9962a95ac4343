subdir('images')

has_command = (wanted['command']
  .require(has_importers, error_message: 'the command needs the importers')
  .require(cpp.has_header('CLI/CLI.hpp'), error_message: 'the command needs CLI11')
  .require(has_images, error_message: 'the command needs stb_image')
  .allowed())
if not has_command
  subdir_done()
endif

# It only reads options and calls the library, so it is not optimised.
command_lib = static_library(
  'command',
  'commands.cpp',
  'image_input.cpp',
  'inputs.cpp',
  'job.cpp',
  'main.cpp',
  'ops.cpp',
  'progress.cpp',
  'quantize.cpp',
  'sample_files.cpp',
  'tune.cpp',
  include_directories: private_includes,
  dependencies: [archive_dep, images_dep],
  cpp_args: '-DWEFT_VERSION="@0@"'.format(meson.project_version()),
  override_options: ['optimization=0'],
)
# The linker keeps the first copy of an inline function, and the library's are the optimised ones.
weft_command = executable(
  'weft',
  link_whole: [weft_archive, command_lib],
  dependencies: [archive_dep, images_dep],
  install: true,
)
