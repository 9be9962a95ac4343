test_sources += files('normalize_test.cpp')
