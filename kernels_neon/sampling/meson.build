weft_sources += files(
  'bands.cpp',
  'box_resampler.cpp',
  'column_plan.cpp',
  'resampler.cpp',
  'route.cpp',
  'workspace.cpp',
)
isa_sources += files('resample_kernels.cpp')
