test_sources += files('blocks_test.cpp', 'box_test.cpp', 'graph_test.cpp', 'layout_test.cpp')
if has_opencl
  test_sources += files('staged_test.cpp')
endif
