benchmark_sources += files('sampling_benchmarks.cpp')
