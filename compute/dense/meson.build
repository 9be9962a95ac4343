weft_sources += files('conv.cpp', 'epilogue.cpp', 'matmul.cpp')
