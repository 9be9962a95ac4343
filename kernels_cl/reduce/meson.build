weft_sources += files('reduce.cpp', 'schedule.cpp')
cl_sources += files('reduce.cl', 'reduce_algebra.cl')
