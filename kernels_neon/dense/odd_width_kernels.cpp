#include "kernels_neon/dense/odd_width_kernels.hpp"

#include "kernels_neon/dense/gemm_tile.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

struct OddWidthDot : FloatDot {};

template <bool Available, class Dot = OddWidthDot>
OddWidthKernels odd_width_kernels() {
  if constexpr (Available) {
    return {TiledProduct<Dot, 4, 3>::kernels()};
  } else {
    return {};
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::OddWidthKernels
weft::cpu::kernels_for<weft::cpu::OddWidthKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return WEFT_ISA::odd_width_kernels<WEFT_ISA::kIsa == Isa::AVX2>();
}
