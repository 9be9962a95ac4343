test_sources += files('indexing_test.cpp')
