weft_sources += files('elementwise.cpp', 'formula_source.cpp')
cl_sources += files('elementwise.cl', 'lanes.cl')
