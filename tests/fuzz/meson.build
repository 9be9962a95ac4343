# Needs libFuzzer and the coverage counters that scripts/sanitized.sh asks for.
has_coverage = ' '.join(get_option('cpp_args')).contains('-fsanitize-coverage')
if not (has_coverage and has_importers and has_opencl)
  subdir_done()
endif

executable(
  'fuzzer',
  'arrays.cpp',
  'cache.cpp',
  'exercise.cpp',
  'input_file.cpp',
  'main.cpp',
  'mutation.cpp',
  'onnx_mutator.cpp',
  'tflite_mutator.cpp',
  cpp_pch: precompiled,
  dependencies: fixtures_dep,
  link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=mmap64,--wrap=munmap'],
)
