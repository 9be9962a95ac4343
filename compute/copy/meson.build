weft_sources += files('copy.cpp')
