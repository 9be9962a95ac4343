weft_sources += files('operators.cpp', 'reference.cpp', 'repeat.cpp', 'walk.cpp')
