weft_sources += files('reduce.cpp', 'tiling.cpp')
isa_sources += files('reduce_kernels.cpp')
