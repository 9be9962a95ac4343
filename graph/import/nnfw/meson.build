graph_sources += files('backends.cpp', 'c_api.cpp', 'package.cpp', 'session.cpp')
install_headers('../../include/nnfw.h')

version = meson.project_version().split('.')
configure_file(
  input: 'version.hpp.in',
  output: 'version.hpp',
  configuration: {'major': version[0], 'minor': version[1], 'patch': version[2]},
)
