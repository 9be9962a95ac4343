test_sources += files(
  'crop_resize_test.cpp',
  'frame_test.cpp',
  'graph_test.cpp',
  'grid_sample_test.cpp',
  'resize_test.cpp',
  'roi_test.cpp',
)
