weft_sources += files('column_plan.cpp', 'resampler.cpp', 'select.cpp', 'workspace.cpp')
isa_sources += files('resample_kernels.cpp')
