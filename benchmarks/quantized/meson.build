benchmark_sources += files('quantized_cases.cpp')
