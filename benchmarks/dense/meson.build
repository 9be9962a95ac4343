benchmark_sources += files('dense_benchmarks.cpp')
