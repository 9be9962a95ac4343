weft_sources += files('codes.cpp', 'conversions.cpp', 'elementwise.cpp', 'pool.cpp', 'products.cpp', 'softmax.cpp')
