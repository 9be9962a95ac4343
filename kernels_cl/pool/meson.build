weft_sources += files('overlap_add.cpp', 'pool.cpp')
cl_sources += files('overlap_add.cl', 'pool.cl')
