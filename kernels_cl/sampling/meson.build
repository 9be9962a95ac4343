weft_sources += files('resampler.cpp')
cl_sources += files(
  'crop_taps.cl',
  'resample.cl',
  'resample_arguments.cl',
  'roi_align_taps.cl',
  'roi_pool_taps.cl',
  'roi_region.cl',
)
