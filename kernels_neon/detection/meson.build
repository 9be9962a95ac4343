weft_sources += files('engines.cpp', 'non_zero.cpp', 'suppression.cpp')
isa_sources += files(
  'box_kernels.cpp',
  'conversion_kernels.cpp',
  'non_zero_kernels.cpp',
  'ranking_kernels.cpp',
  'suppression_kernels.cpp',
  'top_k_kernels.cpp',
)
