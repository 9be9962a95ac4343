weft_sources += files('norm.cpp', 'normalize.cpp')
cl_sources += files('lrn.cl', 'norm.cl', 'softmax.cl', 'team.cl')
