test_sources += files('reduce_test.cpp', 'reduce_property_test.cpp')
