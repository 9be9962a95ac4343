weft_sources += files('elementwise.cpp')
