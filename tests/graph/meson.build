test_sources += files(
  'allocation_test.cpp',
  'building_test.cpp',
  'debug_test.cpp',
  'fusion_test.cpp',
  'inspection_test.cpp',
  'placement_test.cpp',
  'random_graph_test.cpp',
  'session_test.cpp',
)
if has_opencl
  test_sources += files('opencl_interop_test.cpp', 'opencl_placement_test.cpp')
endif
