#include "kernels_neon/dense/pack_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/copy/zip.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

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

// Zero times anything but a finite number is NaN.
bool all_finite(const float* values, std::int64_t count) {
  Floats probe{};
  for_each_vector(count, [&](std::int64_t at, std::int64_t lanes) {
    probe = fma(load_first<Floats>(values + at, lanes), Floats{}, probe);
  });
  bool finite = true;
  for (int lane = 0; lane < kFloatLanes; ++lane) finite = finite && probe[lane] == 0;
  return finite;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::PackKernels weft::cpu::kernels_for<weft::cpu::PackKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::kFloatLanes, WEFT_ISA::pack, WEFT_ISA::all_finite};
}
