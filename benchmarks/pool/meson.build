benchmark_sources += files('pool_cases.cpp')
