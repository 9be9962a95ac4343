benchmark_sources += files('reduce_cases.cpp')
