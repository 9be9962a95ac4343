weft_sources += files('overlap_add.cpp', 'pool.cpp')
