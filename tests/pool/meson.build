test_sources += files('graph_test.cpp', 'pool_test.cpp')
