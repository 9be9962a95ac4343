test_sources += files('conv_test.cpp', 'matmul_test.cpp')
if has_opencl
  test_sources += files('opencl_forms_test.cpp')
endif
