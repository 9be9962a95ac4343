weft_sources += files('blocks.cpp', 'bounds.cpp', 'reduce.cpp', 'tiling.cpp')
isa_sources += files('bounds_kernels.cpp', 'reduce_kernels.cpp')
