weft_sources += files('banded_pool.cpp', 'overlap_add.cpp', 'pool.cpp', 'runs.cpp')
isa_sources += files('overlap_kernels.cpp', 'sweep_kernels.cpp')
