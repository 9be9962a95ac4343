weft_sources += files('box_samplers.cpp', 'grid_sampler.cpp', 'resampler.cpp')
cl_sources += files(
  'crop_taps.cl',
  'grid_taps.cl',
  'listed_taps.cl',
  'resample.cl',
  'resample_arguments.cl',
  'roi_align_taps.cl',
  'roi_pool_taps.cl',
  'roi_region.cl',
)
