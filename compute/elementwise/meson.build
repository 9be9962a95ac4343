weft_sources += files('evaluate.cpp')
