#include "kernels_neon/dense/gemm_kernels.hpp"

#include "kernels_neon/dense/gemm_tile.hpp"

template <>
weft::cpu::GemmKernels weft::cpu::kernels_for<weft::cpu::GemmKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return WEFT_ISA::TiledProduct<WEFT_ISA::FloatDot>::kernels();
}
