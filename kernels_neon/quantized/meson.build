weft_sources += files('elementwise.cpp', 'pool.cpp', 'softmax.cpp')
isa_sources += files('elementwise_kernels.cpp', 'softmax_kernels.cpp')
