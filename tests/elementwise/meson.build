test_sources += files('activation_test.cpp')
