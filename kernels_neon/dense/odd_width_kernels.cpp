#include "kernels_neon/dense/odd_width_kernels.hpp"

#include "kernels_neon/dense/gemm_tile.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

template <int Rows, int Vectors>
using OddWidthTile = Tile<FloatDot, Rows, Vectors>;

template <bool Available, int Rows = 4, int Vectors = 3>
OddWidthKernels odd_width_kernels() {
  if constexpr (Available) {
    const auto multiply = [](const PanelProduct& product) {
      const std::int64_t runs =
          ceil_div(product.row_count, Rows) * (product.depth / FloatDot::kRun);
      Lookahead lookahead(product.upcoming, runs, static_cast<int>(product.columns / kFloatLanes));
      Tiling<OddWidthTile, Rows, Vectors>::multiply(product, lookahead);
    };
    return {{kFloatLanes, Rows, Vectors * kFloatLanes, multiply}};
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
