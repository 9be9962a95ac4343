test_sources += files('activation_test.cpp', 'elementwise_test.cpp', 'graph_test.cpp', 'typed_test.cpp')
if has_opencl
  test_sources += files('formula_source_test.cpp')
endif
