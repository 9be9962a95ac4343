weft_sources += files(
  'crop_resize.cpp',
  'crop_taps.cpp',
  'frame.cpp',
  'grid_sample.cpp',
  'reference.cpp',
  'repeats.cpp',
  'resampling.cpp',
  'resize.cpp',
  'resize_axes.cpp',
  'resize_taps.cpp',
  'roi.cpp',
  'roi_taps.cpp',
)
