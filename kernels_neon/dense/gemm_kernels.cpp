#include "kernels_neon/dense/gemm_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/gemm_tile.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Three quarters of the registers hold sums.
constexpr int kTileRows = 6;
constexpr int kTileVectors = kVectorRegisters / 8;

using TileFunction = void (*)(const PanelProduct&, Range, Lookahead&);

template <int... Index>
WEFT_INLINE TileFunction tile_for(std::int64_t rows, std::int64_t vectors,
                                  std::integer_sequence<int, Index...> /*shapes*/) {
  static constexpr TileFunction kTiles[] = {
      Tile<FloatDot, Index % kTileRows + 1, Index / kTileRows + 1>::multiply...};
  return kTiles[(vectors - 1) * kTileRows + rows - 1];
}

// Tiles are nearly equal in height, so that none is too thin to keep the multipliers busy.
void multiply_whole_vectors(const PanelProduct& product, Lookahead& lookahead) {
  constexpr auto kShapes = std::make_integer_sequence<int, kTileRows * kTileVectors>{};
  const std::int64_t vectors = product.columns / kFloatLanes;
  const std::int64_t tiles = ceil_div(product.row_count, kTileRows);
  const std::int64_t height = product.row_count / tiles;
  const std::int64_t split = product.row_count % tiles * (height + 1);
  if (split > 0) tile_for(height + 1, vectors, kShapes)(product, {0, split}, lookahead);
  tile_for(height, vectors, kShapes)(product, {split, product.row_count}, lookahead);
}

// The tiles write to a padded buffer, which spares each of them a form for a partial vector.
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
    multiply_whole_vectors(part, lookahead);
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
  if (product.columns % kFloatLanes != 0) return multiply_ragged(product, lookahead);
  multiply_whole_vectors(product, lookahead);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::GemmKernels weft::cpu::kernels_for<weft::cpu::GemmKernels, weft::cpu::WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA;
  return {kFloatLanes, kTileRows, kTileVectors * kFloatLanes, multiply};
}
