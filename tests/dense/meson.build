test_sources += files('conv_test.cpp', 'matmul_test.cpp')
