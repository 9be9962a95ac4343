weft_sources += files('banded_pool.cpp', 'overlap_add.cpp', 'pool.cpp', 'runs.cpp')
isa_sources += files('byte_kernels.cpp', 'overlap_kernels.cpp', 'sweep_kernels.cpp')
