#include "kernels_neon/pool/overlap_kernels.hpp"

#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// `kVectors` vectors of `count` channels each, from `channel` on.
template <int kVectors>
WEFT_INLINE void sum_channels(const OverlapRow& row, std::int64_t pixel, std::int64_t channel,
                              std::int64_t count) {
  Floats sums[kVectors] = {};
  const auto add = [&](const float* from) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int i = 0; i < kVectors; ++i) {
      sums[i] += load_some(from + channel + i * kFloatLanes, count);
    }
  };
  if (row.bias != nullptr) add(row.bias);
  for (std::int64_t tap = row.starts[pixel]; tap < row.starts[pixel + 1]; ++tap) {
    for (std::int64_t line = 0; line < row.line_count; ++line) {
      add(row.lines[line] + row.offsets[tap]);
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < kVectors; ++i) {
    store_floats(row.to + pixel * row.channels + channel + i * kFloatLanes, sums[i], count);
  }
}

void sum_row(const OverlapRow& given) {
  constexpr int kWide = 4;
  const OverlapRow row = given;
  const std::int64_t wide = row.channels - row.channels % (kWide * kFloatLanes);
  for (std::int64_t pixel = 0; pixel < row.pixels; ++pixel) {
    for (std::int64_t channel = 0; channel < wide; channel += kWide * kFloatLanes) {
      sum_channels<kWide>(row, pixel, channel, kFloatLanes);
    }
    for_each_vector(row.channels - wide, [&](std::int64_t channel, auto count) {
      sum_channels<1>(row, pixel, wide + channel, count);
    });
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::OverlapKernels
weft::cpu::kernels_for<weft::cpu::OverlapKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::sum_row};
}
