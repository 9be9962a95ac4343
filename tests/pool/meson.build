test_sources += files('pool_test.cpp')
