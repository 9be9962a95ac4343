weft_sources += files(
  'bands.cpp',
  'box_resampler.cpp',
  'column_plan.cpp',
  'grid_sampler.cpp',
  'resampler.cpp',
  'route.cpp',
  'workspace.cpp',
)
isa_sources += files('grid_kernels.cpp', 'resample_kernels.cpp')
