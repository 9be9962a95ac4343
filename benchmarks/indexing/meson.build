benchmark_sources += files('indexing.cpp')
