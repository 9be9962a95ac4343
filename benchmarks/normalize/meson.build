benchmark_sources += files('normalize_cases.cpp')
