weft_sources += files('norm.cpp', 'normalize.cpp', 'slice_function.cpp')
isa_sources += files('lrn_kernels.cpp', 'norm_kernels.cpp', 'softmax_kernels.cpp')
