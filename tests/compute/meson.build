test_sources += files('files_test.cpp', 'half_test.cpp', 'tensor_test.cpp', 'thread_pool_test.cpp')
