weft_sources += files(
  'code_borders.cpp',
  'code_factors.cpp',
  'code_stacks.cpp',
  'code_winograd.cpp',
  'depthwise.cpp',
  'engine.cpp',
  'factors.cpp',
  'gemm.cpp',
  'gemm_plan.cpp',
  'half_factors.cpp',
  'matrix_loader.cpp',
  'packed_weights.cpp',
  'pairing.cpp',
  'passes.cpp',
  'phases.cpp',
  'planar_depthwise.cpp',
  'row_product.cpp',
  'sparse_gemm.cpp',
  'window_loader.cpp',
  'winograd.cpp',
)
planning_sources += files(
  'conv.cpp',
  'conv_cost.cpp',
  'conv_geometry.cpp',
  'matmul.cpp',
  'multiplier.cpp',
  'quantized.cpp',
)
isa_sources += files(
  'code_depthwise_kernels.cpp',
  'code_gemm_kernels.cpp',
  'code_pair_kernels.cpp',
  'code_position_kernels.cpp',
  'code_winograd_kernels.cpp',
  'depthwise_kernels.cpp',
  'gemm_kernels.cpp',
  'light_gemm_kernels.cpp',
  'odd_width_kernels.cpp',
  'pack_kernels.cpp',
  'paired_kernels.cpp',
  'planar_depthwise_kernels.cpp',
  'row_product_kernels.cpp',
  'sequel_kernels.cpp',
  'sparse_kernels.cpp',
  'split_gemm_kernels.cpp',
  'winograd_kernels.cpp',
)
code_dot_sources = files('code_gemm_kernels.cpp')
dotprod_sources = code_dot_sources + files('code_stack_kernels.cpp')
vnni_sources = dotprod_sources + files('code_position_kernels.cpp')
wide_vnni_sources = vnni_sources + files('halves_gemm_kernels.cpp')
half_dot_sources = files('half_gemm_kernels.cpp')
