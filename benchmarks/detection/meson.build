benchmark_sources += files('cases.cpp')
