weft_sources += files('broadcast_function.cpp', 'elementwise.cpp', 'formula_source.cpp', 'typed.cpp')
cl_sources += files('elementwise.cl', 'lanes.cl', 'typed.cl')
cl_sources += files(meson.project_source_root() / 'compute/elementwise/typed_formulas.cl')
