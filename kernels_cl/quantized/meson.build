weft_sources += files('elementwise.cpp', 'pool.cpp', 'softmax.cpp')
cl_sources += files('code_formulas.cl', 'code_rounding.cl', 'code_softmax.cl')
