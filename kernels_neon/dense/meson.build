weft_sources += files(
  'conv.cpp',
  'conv_cost.cpp',
  'depthwise.cpp',
  'engine.cpp',
  'gemm.cpp',
  'matmul.cpp',
  'packed_weights.cpp',
  'pairing.cpp',
  'passes.cpp',
  'phases.cpp',
  'quantized.cpp',
  'row_product.cpp',
  'window_loader.cpp',
  'winograd.cpp',
)
isa_sources += files(
  'depthwise_kernels.cpp',
  'gemm_kernels.cpp',
  'pack_kernels.cpp',
  'paired_kernels.cpp',
  'row_product_kernels.cpp',
  'winograd_kernels.cpp',
)
