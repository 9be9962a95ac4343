weft_sources += files('pool.cpp')
cl_sources += files('pool.cl')
