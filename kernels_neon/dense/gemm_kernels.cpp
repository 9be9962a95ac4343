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
void multiply(const PanelProduct& product) {
  const auto vectors = static_cast<int>(ceil_div(product.columns, kFloatLanes));
  const std::int64_t tiles = ceil_div(product.row_count, kTileRows);
  const std::int64_t height = product.row_count / tiles;
  const std::int64_t taller_tiles = product.row_count % tiles;
  const std::int64_t advances =
      tiles * (product.depth / FloatDot::kRun) * advances_per_run(vectors);
  const std::int64_t step =
      product.upcoming.floats * std::int64_t{sizeof(float)} / (advances + 1) + 1;
  Lookahead lookahead{reinterpret_cast<const char*>(product.upcoming.first),
                      step < kCacheLine ? step : kCacheLine};
  constexpr auto kShapes = std::make_integer_sequence<int, kTileRows * kTileVectors>{};
  const std::int64_t split = taller_tiles * (height + 1);
  if (split > 0) tile_for(height + 1, vectors, kShapes)(product, {0, split}, lookahead);
  tile_for(height, vectors, kShapes)(product, {split, product.row_count}, lookahead);
}

// Walks the panel's rows in the order in which the weights hold them.
class PanelRows {
 public:
  PanelRows(const WeightMatrix& weights, float* panel)
      : width_(round_up(weights.columns, kFloatLanes)),
        taps_(weights.taps),
        tap_stride_(weights.depth / weights.taps * width_),
        channel_(panel) {}

  WEFT_INLINE float* next() {
    float* const row = channel_ + tap_ * tap_stride_;
    if (++tap_ == taps_) {
      tap_ = 0;
      channel_ += width_;
    }
    return row;
  }

 private:
  std::int64_t width_;
  std::int64_t taps_;
  std::int64_t tap_stride_;
  float* channel_;
  std::int64_t tap_ = 0;
};

template <int Half, int... Lane>
WEFT_INLINE Floats zip(Floats a, Floats b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b,
                                 (Half * kFloatLanes / 2 + Lane / 2 + Lane % 2 * kFloatLanes)...);
}

WEFT_INLINE void transpose(Floats (&square)[kFloatLanes]) {
  constexpr auto kLanes = std::make_integer_sequence<int, kFloatLanes>{};
#pragma GCC unroll 4
  for (int round = 1; round < kFloatLanes; round *= 2) {
    Floats next[kFloatLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kFloatLanes / 2; ++i) {
      next[2 * i] = zip<0>(square[i], square[i + kFloatLanes / 2], kLanes);
      next[2 * i + 1] = zip<1>(square[i], square[i + kFloatLanes / 2], kLanes);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kFloatLanes; ++i) square[i] = next[i];
  }
}

// One vector of columns, starting at `column`: whole squares are transposed, the rest is gathered.
void pack_columns(const WeightMatrix& weights, std::int64_t column, float* panel) {
  const float* const from = weights.data + column * weights.column_stride;
  const std::int64_t lanes = weights.columns - column;
  PanelRows rows(weights, panel + column);
  std::int64_t step = 0;
  for (; weights.depth_stride == 1 && step + kFloatLanes <= weights.depth; step += kFloatLanes) {
    Floats square[kFloatLanes];
#pragma GCC unroll 16
    for (int lane = 0; lane < kFloatLanes; ++lane) {
      square[lane] =
          lane < lanes ? load<Floats>(from + lane * weights.column_stride + step) : Floats{};
    }
    transpose(square);
#pragma GCC unroll 16
    for (const Floats row : square) store(rows.next(), row);
  }
  for (; step < weights.depth; ++step) {
    float* const row = rows.next();
    for (int lane = 0; lane < kFloatLanes; ++lane) {
      row[lane] =
          lane < lanes ? from[lane * weights.column_stride + step * weights.depth_stride] : 0;
    }
  }
}

void pack_rows(const WeightMatrix& weights, float* panel) {
  PanelRows rows(weights, panel);
  for (std::int64_t step = 0; step < weights.depth; ++step) {
    const float* const from = weights.data + step * weights.depth_stride;
    float* const row = rows.next();
    for_each_vector(weights.columns, [&](std::int64_t column, std::int64_t lanes) {
      store(row + column, load_first<Floats>(from + column, lanes));
    });
  }
}

void pack(const WeightMatrix& weights, float* panel) {
  if (weights.column_stride == 1) return pack_rows(weights, panel);
  for (std::int64_t column = 0; column < weights.columns; column += kFloatLanes) {
    pack_columns(weights, column, panel);
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::GemmKernels weft::cpu::kernels_for<weft::cpu::GemmKernels, weft::cpu::WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA;
  return {kFloatLanes, kTileRows, kTileVectors * kFloatLanes, multiply, pack};
}
