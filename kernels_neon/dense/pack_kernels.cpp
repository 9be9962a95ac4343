#include "kernels_neon/dense/pack_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/simd/lane_bits.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Fills the panel's rows in the order in which the weights hold them.
class PanelWriter {
 public:
  PanelWriter(const WeightMatrix& weights, float* panel, std::int64_t width)
      : width_(width),
        taps_(weights.taps),
        tap_stride_(weights.depth / weights.taps * width),
        channel_(panel) {}

  WEFT_INLINE void write(Floats value, std::int64_t column = 0) {
    store(channel_ + tap_ * tap_stride_ + column, value);
    probe_ |= bit_cast<Ints>(value * Floats{});
  }

  WEFT_INLINE void next_row() {
    if (++tap_ < taps_) return;
    tap_ = 0;
    channel_ += width_;
  }

  // Zero times anything but a finite number is NaN.
  WEFT_INLINE bool all_finite() const { return lane_bits(bit_cast<Floats>(probe_) != 0) == 0; }

 private:
  Ints probe_{};
  std::int64_t width_;
  std::int64_t taps_;
  std::int64_t tap_stride_;
  float* channel_;
  std::int64_t tap_ = 0;
};

// One vector of columns, starting at `column`: adjacent steps are transposed, others gathered.
bool pack_columns(const WeightMatrix weights, std::int64_t column, PanelWriter writer) {
  const float* const from = weights.data + column * weights.column_stride;
  const std::int64_t lanes = weights.columns - column;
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
    for (const Floats row : square) {
      writer.write(row, column);
      writer.next_row();
    }
  }
  for (; step < weights.depth; ++step, writer.next_row()) {
    float row[kFloatLanes] = {};
    for (int lane = 0; lane < kFloatLanes && lane < lanes; ++lane) {
      row[lane] = load<float>(from + lane * weights.column_stride + step * weights.depth_stride);
    }
    writer.write(load<Floats>(row), column);
  }
  return writer.all_finite();
}

bool pack_rows(const WeightMatrix weights, PanelWriter writer) {
  for (std::int64_t step = 0; step < weights.depth; ++step, writer.next_row()) {
    const float* const from = weights.data + step * weights.depth_stride;
    for_each_vector(weights.columns, [&](std::int64_t column, auto lanes) {
      writer.write(load_some(from + column, lanes), column);
    });
  }
  return writer.all_finite();
}

bool pack(const WeightMatrix& weights, float* panel, std::int64_t width) {
  const PanelWriter writer(weights, panel, width);
  if (weights.column_stride == 1) return pack_rows(weights, writer);
  bool finite = true;
  for (std::int64_t column = 0; column < weights.columns; column += kFloatLanes) {
    finite = pack_columns(weights, column, writer) && finite;
  }
  return finite;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::PackKernels weft::cpu::kernels_for<weft::cpu::PackKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::kFloatLanes, WEFT_ISA::pack};
}
