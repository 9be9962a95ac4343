weft_sources += files('block_formula.cpp')
isa_sources += files('step_kernels.cpp')
