test_sources += files('blocks_test.cpp', 'box_test.cpp', 'layout_test.cpp')
