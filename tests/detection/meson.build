test_sources += files('boxes_test.cpp', 'detectors_test.cpp', 'non_zero_test.cpp', 'suppression_test.cpp')
