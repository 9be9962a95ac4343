weft_sources += files('indexing.cpp')
cl_sources += files('walk.cl', 'walk_moves.cl', 'walk_numbers.cl')
