weft_sources += files('banded_pool.cpp', 'pool.cpp', 'runs.cpp')
isa_sources += files('sweep_kernels.cpp')
