weft_sources += files('normalize.cpp', 'slice_function.cpp')
isa_sources += files('lrn_kernels.cpp', 'softmax_kernels.cpp')
