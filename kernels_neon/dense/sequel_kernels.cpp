#include "kernels_neon/dense/sequel_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/dense/tight_loops.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

void take_in_turn(const Sequel& sequel, const float* first, std::int64_t pixels,
                  std::int64_t channels) {
  const Sequel job = sequel;
  const std::int64_t offset = first - job.results;
  const float* partner =
      job.partner + offset / job.channels * job.partner_stride + offset % job.channels;
  float* to = job.to + 2 * offset;
  const auto zip = [&](std::int64_t at, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    Floats both[] = {load_some(partner + at, lanes), load_some(first + at, lanes)};
    zip_rounds<2, kFloatLanes>(both);
    const std::int64_t lower = smaller(2 * lanes, kFloatLanes);
    store_first(to + 2 * at, both[0], lower);
    if (2 * lanes > lower) store_first(to + 2 * at + lower, both[1], 2 * lanes - lower);
  };
  for (; pixels > 0; --pixels) {
    for (std::int64_t at = 0; at + kFloatLanes < channels; at += kFloatLanes) zip(at, kFloatLanes);
    if (channels < kFloatLanes) {
      zip(0, channels);
    } else {
      zip(channels - kFloatLanes, kFloatLanes);  // It may overlap the vector before.
    }
    partner += job.partner_stride;
    first += job.channels;
    to += 2 * job.channels;
  }
}

void average(const Sequel& sequel, const float* first, std::int64_t pixels, std::int64_t channels) {
  const std::int64_t stride = sequel.channels;
  float* const to = sequel.to + (first - sequel.results) / pixels;
  const float share = 1 / static_cast<float>(pixels);
  const auto add_up = [&](auto vectors, std::int64_t at, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    Floats sums[vectors] = {};
    for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
      unrolled<vectors>([&](int v) WEFT_INLINE_LAMBDA {
        sums[v] += load_some(first + pixel * stride + at + v * kFloatLanes, lanes);
      });
    }
    unrolled<vectors>([&](int v) WEFT_INLINE_LAMBDA {
      store_first(to + at + v * kFloatLanes, sums[v] * share, lanes);
    });
  };
  std::int64_t at = 0;
  for (; at + 4 * kFloatLanes <= channels; at += 4 * kFloatLanes)
    add_up(std::integral_constant<int, 4>{}, at, kFloatLanes);
  for (; at < channels; at += kFloatLanes)
    add_up(std::integral_constant<int, 1>{}, at, smaller(channels - at, kFloatLanes));
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::SequelKernels
weft::cpu::kernels_for<weft::cpu::SequelKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::take_in_turn, WEFT_ISA::average};
}
