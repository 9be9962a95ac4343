weft_sources += files('pool.cpp')
