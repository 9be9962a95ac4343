test_sources += files(
  'band_chain_test.cpp',
  'batch_test.cpp',
  'building_test.cpp',
  'conv_fusion_test.cpp',
  'debug_test.cpp',
  'fusion_test.cpp',
  'inspection_test.cpp',
  'layer_test.cpp',
  'limits_test.cpp',
  'placement_test.cpp',
  'product_fusion_test.cpp',
  'random_graph_test.cpp',
  'session_test.cpp',
  'split_test.cpp',
  'state_test.cpp',
  'stow_test.cpp',
)
if cpp.sizeof('void*') == 4
  test_sources += files('address_space_test.cpp')
endif
# It replaces operator new, as the sanitizers do.
if get_option('b_sanitize') == 'none'
  test_sources += files('allocation_test.cpp')
endif
if has_opencl
  test_sources += files(
    'launch_fusion_test.cpp',
    'opencl_interop_test.cpp',
    'opencl_placement_test.cpp',
    'precision_test.cpp',
  )
endif
