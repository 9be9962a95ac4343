weft_sources += files('batch_norm.cpp', 'lrn.cpp', 'slices.cpp', 'softmax.cpp')
