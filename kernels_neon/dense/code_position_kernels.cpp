// The products of a Winograd convolution of codes, as int16.
#include "kernels_neon/dense/code_winograd_kernels.hpp"
#include "kernels_neon/dense/gemm_tile.hpp"
#include "kernels_neon/extended_table.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using Dot = WordDot<ShortWords, Code>;
constexpr std::integral_constant<int, Dot::kRun> kRun;
constexpr std::integral_constant<int, Dot::kRun / 2> kHalfRun;

// With four vectors of AVX-512, the products of a tile would not fit the first-level cache.
constexpr int kTileVectors = kIsa == Isa::AVX512 ? 2 : kVectorRegisters / 8;

// See `TiledProduct` for why each build needs a type of its own.
struct OwnProduct : TileProduct {};

// A few tiles go through all positions, so their products never leave the first-level cache.
template <int Rows, int Vectors>
struct PositionsTile {
  static void multiply(const OwnProduct& product, Range tiles, Lookahead& lookahead) {
    alignas(Floats) std::uint32_t products[Rows][Vectors * kMostCodePositions * kFloatLanes];
    const std::int64_t positions = product.positions;
    for (std::int64_t first = tiles.begin; first < tiles.end; first += Rows) {
      Lookahead ahead = lookahead;
      const float* rows[Rows];
      unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
        rows[row] = pinned(product.inputs + (first + row) * product.tile_stride);
      });
      const float* panel = product.panel;
      for (std::int64_t position = 0; position < positions; ++position) {
        CodeBlock<Rows, Vectors> sums{};
        std::int64_t at = position * product.position_stride;
        const std::int64_t end = at + product.depth;
        const auto add = [&](auto words) WEFT_INLINE_LAMBDA {
          Dot::accumulate<words>(sums, rows, at, panel);
          panel = pinned(panel + words * Vectors * kFloatLanes);
          return words;
        };
        // Apart from the loop, the first products need not be added to zero.
        ahead.advance<fetched_vectors<Code>(Vectors), 1>();
        at += add(kHalfRun);
        if (product.depth % Dot::kRun == 0) at += add(kHalfRun);
        while (at < end) {
          ahead.advance<fetched_vectors<Code>(Vectors), 1>();
          at += add(kRun);
        }
        sums.for_each([&](Ints sum, int row, int vector) WEFT_INLINE_LAMBDA {
          store(products[row] + (vector * positions + position) * kFloatLanes, sum);
        });
      }
      lookahead = ahead;
      for (int row = 0; row < Rows; ++row)
        product.transform_output(products[row], product, first + row);
    }
  }
};

void multiply(const TileProduct& product) {
  const auto vectors = static_cast<int>(ceil_div(product.columns, kFloatLanes));
  const std::int64_t words = product.positions * product.depth * vectors * kFloatLanes;
  const std::int64_t runs = ceil_div(product.row_count, Dot::kRows) * product.positions *
                            ceil_div(product.depth, Dot::kRun);
  Lookahead lookahead({{product.panel + words, words}, {}}, runs, fetched_vectors<Code>(vectors));
  Tiling<PositionsTile, Dot::kRows, kTileVectors>::multiply(OwnProduct{product}, lookahead);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

namespace weft::cpu {

template <>
PositionKernels WEFT_KERNELS_FOR(PositionKernels)() {
  using namespace WEFT_ISA;
  return {kShortDot, kTileVectors * kFloatLanes, multiply};
}

}  // namespace weft::cpu
