weft_sources += files('broadcast.cpp', 'elementwise.cpp', 'evaluate.cpp', 'typed.cpp', 'typed_reference.cpp')
