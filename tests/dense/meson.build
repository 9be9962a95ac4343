test_sources += files('conv_test.cpp', 'matmul_test.cpp', 'paired_test.cpp', 'quantized_product_test.cpp')
test_sources += files('product_layers_test.cpp', 'sequence_layers_test.cpp', 'sparse_test.cpp')
test_sources += files('dot_step_test.cpp')
if has_opencl
  test_sources += files('disk_cache_test.cpp', 'mma_test.cpp', 'opencl_forms_test.cpp')
  test_sources += files('frame_sizes_test.cpp', 'opencl_steps_test.cpp', 'opencl_tuner_test.cpp')
endif
