test_sources += files('half_test.cpp', 'tensor_test.cpp', 'thread_pool_test.cpp')
