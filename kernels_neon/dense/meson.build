weft_sources += files(
  'conv.cpp',
  'conv_cost.cpp',
  'depthwise.cpp',
  'engine.cpp',
  'gemm.cpp',
  'matmul.cpp',
  'window_loader.cpp',
  'winograd.cpp',
)
isa_sources += files('depthwise_kernels.cpp', 'gemm_kernels.cpp', 'winograd_kernels.cpp')
