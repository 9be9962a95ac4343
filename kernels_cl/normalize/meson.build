weft_sources += files('normalize.cpp')
cl_sources += files('lrn.cl', 'softmax.cl')
