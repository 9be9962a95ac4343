bridge_lib = static_library(
  'peer_bridge',
  'bridge.cpp',
  dependencies: fixtures_dep,
  override_options: ['optimization=1'],
  build_by_default: false,
)

# NAME.cpp builds the graphs of the cases in NAME_cases.py.
peer_modules = []
foreach name : ['networks', 'resize'] + (has_importers ? ['imported'] : []) + families
  if import('fs').is_file(name + '.cpp')
    peer_modules += shared_module(
      name,
      name + '.cpp',
      link_whole: bridge_lib,
      link_with: ceilings_lib,
      # nnfw.py calls the C API in this module.
      link_args: name == 'imported' ? ['-Wl,--undefined=nnfw_run'] : [],
      dependencies: [fixtures_dep, name == 'networks' ? examples_dep : []],
      override_options: ['optimization=0'],
      build_by_default: false,
    )
  endif
endforeach
alias_target('peers', peer_modules)
