weft_sources += files('blocks.cpp', 'reduce.cpp', 'tiling.cpp')
isa_sources += files('reduce_kernels.cpp')
