test_sources += files('graph_test.cpp', 'integer_products_test.cpp', 'kernel_test.cpp', 'plan_test.cpp')
