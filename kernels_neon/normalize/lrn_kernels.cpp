#include "kernels_neon/normalize/slice_kernels.hpp"
#include "kernels_neon/simd/masked_load.hpp"
#include "kernels_neon/simd/transcendental.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Each window is summed afresh: a running sum would let one huge element spoil all later ones.
WEFT_INLINE void sum_squares(const float* first, std::int64_t taps, std::int64_t tap_step,
                             float* to, std::int64_t total) {
  for_each_vector(total, [=](std::int64_t at, auto count) {
    Floats sum = {};
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      const Floats x = load_some(first + tap * tap_step + at, count);
      sum = fma(x, x, sum);
    }
    store_floats(to + at, sum, count);
  });
}

// `to` holds the sums of squares, and then the results.
template <class Damp>
WEFT_INLINE void damp_by(const float* from, float* to, std::int64_t total, const Response& response,
                         Damp damp) {
  const Floats weight = floats(response.weight);
  const Floats bias = floats(response.bias);
  for_each_vector(total, [=](std::int64_t at, auto count) {
    const Floats base = fma(load_some(to + at, count), weight, bias);
    store_floats(to + at, damp(load_some(from + at, count), base), count);
  });
}

void damp(const float* from, float* to, std::int64_t total, const Response& response) {
  if (response.exponent == -0.75F) {  // Nearly every network's, and it needs no logarithm.
    return damp_by(from, to, total, response, [](Floats x, Floats base) {
      const Floats root = sqrt(base);
      return x / (root * sqrt(root));
    });
  }
  damp_by(from, to, total, response, [exponent = response.exponent](Floats x, Floats base) {
    return x * quick_exp(log(base) * exponent);
  });
}

// The rows are copied between margins of zeros, so that no window needs clipping.
void along_rows(const SliceBlock& block, const Response& response) {
  const std::int64_t margin = response.below + response.above;
  const std::int64_t pitch = block.length + margin;
  for_each_vector(block.count * pitch, [work = block.work](std::int64_t at, auto count) {
    store_floats(work + at, Floats{}, count);
  });
  for (std::int64_t row = 0; row < block.count; ++row) {
    const float* const from = block.from + row * block.length;
    float* const padded = block.work + row * pitch + response.below;
    for_each_vector(block.length, [=](std::int64_t at, auto count) {
      store_floats(padded + at, load_some(from + at, count), count);
    });
  }
  for (std::int64_t row = 0; row < block.count; ++row) {
    sum_squares(block.work + row * pitch, margin + 1, 1, block.to + row * block.length,
                block.length);
  }
  damp(block.from, block.to, block.count * block.length, response);
}

void down_columns(const SliceBlock& block, const Response& response) {
  for (std::int64_t row = 0; row < block.length; ++row) {
    const std::int64_t first = row > response.below ? row - response.below : 0;
    const std::int64_t end =
        row + response.above < block.length ? row + response.above + 1 : block.length;
    float* const to = block.to + row * block.stride;
    sum_squares(block.from + first * block.stride, end - first, block.stride, to, block.count);
    damp(block.from + row * block.stride, to, block.count, response);
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::LrnKernels weft::cpu::kernels_for<weft::cpu::LrnKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::along_rows, WEFT_ISA::down_columns};
}
