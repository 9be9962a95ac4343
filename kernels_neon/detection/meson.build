weft_sources += files('engines.cpp', 'suppression.cpp')
isa_sources += files(
  'box_kernels.cpp',
  'conversion_kernels.cpp',
  'ranking_kernels.cpp',
  'suppression_kernels.cpp',
  'top_k_kernels.cpp',
)
