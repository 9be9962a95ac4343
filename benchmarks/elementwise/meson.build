benchmark_sources += files('elementwise_cases.cpp')
