weft_sources += files('codes.cpp', 'elementwise.cpp', 'products.cpp')
