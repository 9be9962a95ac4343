weft_sources += files('broadcast.cpp', 'elementwise.cpp', 'evaluate.cpp')
