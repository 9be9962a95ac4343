weft_sources += files('block_formula.cpp', 'block_pass.cpp', 'chain_pass.cpp', 'elementwise.cpp', 'in_float32.cpp', 'stages.cpp', 'typed.cpp')
isa_sources += files('staging_kernels.cpp', 'step_kernels.cpp', 'typed_kernels.cpp')
