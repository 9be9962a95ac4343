weft_sources += files('codes.cpp', 'conversions.cpp', 'elementwise.cpp', 'products.cpp')
