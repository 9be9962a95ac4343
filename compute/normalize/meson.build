weft_sources += files('batch_norm.cpp', 'lrn.cpp', 'normalize.cpp', 'slices.cpp', 'softmax.cpp')
