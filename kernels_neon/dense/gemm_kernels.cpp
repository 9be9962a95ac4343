#include "kernels_neon/dense/gemm_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/gemm_tile.hpp"
#include "kernels_neon/dense/tiling.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Three quarters of the registers hold sums.
constexpr int kTileRows = 6;
constexpr int kTileVectors = kVectorRegisters / 8;

template <int Rows, int Vectors>
using FloatTile = Tile<FloatDot, Rows, Vectors>;
using FloatTiling = Tiling<FloatTile, kTileRows, kTileVectors>;

// Without masks the tiles write to a padded buffer, which spares each of them a form for a partial
// vector.
void multiply_ragged(const PanelProduct& product, Lookahead& lookahead) {
  constexpr std::int64_t kBufferRows = 4 * kTileRows;
  alignas(Floats) float sums[kBufferRows][kTileVectors * kFloatLanes];
  const Destination to = product.to;
  PanelProduct part = product;
  part.columns = round_up(product.columns, kFloatLanes);
  part.resumes = false;
  part.to = {sums[0], kTileVectors * kFloatLanes};
  for (std::int64_t first = 0; first < product.row_count; first += kBufferRows) {
    part.rows = product.rows + first;
    part.row_count = smaller(kBufferRows, product.row_count - first);
    FloatTiling::multiply(part, lookahead);
    for (std::int64_t row = first; row < first + part.row_count; ++row) {
      const float* const start = product.resumes ? to.data + row * to.stride : to.bias;
      finish_row(sums[row - first], start, to, row, product.columns);
    }
  }
}

void multiply(const PanelProduct& product) {
  const std::int64_t runs =
      ceil_div(product.row_count, kTileRows) * (product.depth / FloatDot::kRun);
  Lookahead lookahead(product.upcoming, runs,
                      static_cast<int>(ceil_div(product.columns, kFloatLanes)));
  if (!kHasMasks && product.columns % kFloatLanes != 0) return multiply_ragged(product, lookahead);
  FloatTiling::multiply(product, lookahead);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::GemmKernels weft::cpu::kernels_for<weft::cpu::GemmKernels, weft::cpu::WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA;
  return {kFloatLanes, kTileRows, kTileVectors * kFloatLanes, multiply};
}
