weft_sources += files(
  'crop_resize.cpp',
  'crop_taps.cpp',
  'frame.cpp',
  'reference.cpp',
  'resampling.cpp',
  'roi.cpp',
  'roi_taps.cpp',
)
