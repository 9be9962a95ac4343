test_sources += files('crop_resize_test.cpp', 'frame_test.cpp', 'graph_test.cpp', 'roi_test.cpp')
