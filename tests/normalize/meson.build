test_sources += files('graph_test.cpp', 'normalize_test.cpp')
