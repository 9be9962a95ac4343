benchmark_sources += files('copy.cpp')
