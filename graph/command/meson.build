has_command = (get_option('command')
  .require(has_importers, error_message: 'the command needs the importers')
  .require(cpp.has_header('CLI/CLI.hpp'), error_message: 'the command needs CLI11')
  .allowed())
if not has_command
  subdir_done()
endif

weft_command = executable(
  'weft',
  'commands.cpp',
  'job.cpp',
  'main.cpp',
  'ops.cpp',
  include_directories: private_includes,
  dependencies: weft_dep,
  cpp_args: '-DWEFT_VERSION="@0@"'.format(meson.project_version()),
  # It only reads options and calls the library.
  override_options: ['optimization=0'],
  install: true,
)
