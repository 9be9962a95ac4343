// Reading the weights is all that takes time here. The sums stay in the first-level cache while
// several rows of weights stream past them at once.
#include "kernels_neon/dense/row_product_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// On a Zen 4, 8 streams of a page each reach the rate of a plain read; fewer or shorter do not.
constexpr int kStreams = 8;
// On a Zen 5, these read 45 GB/s and 8 read 43; with prefetches, 35.
constexpr int kUnaidedStreams = 4;

// Each stream is asked for a whole row ahead, or with AVX2 only this many columns ahead and into
// the first-level cache: a Zen 3 then reads 31 GB/s, not 22.
constexpr bool kLeadIsShort = kIsa == Isa::AVX2;
constexpr std::int64_t kShortLead = 64;

// The steps along the depth are listed this many at a time.
constexpr std::int64_t kListed = 1024;

// Lists those that count, and says how many they are. The last is repeated, for looking ahead.
WEFT_INLINE std::int64_t list_steps(const RowProduct& product, Range range, std::int64_t* steps) {
  std::int64_t count = 0;
  for (std::int64_t step = range.begin; step < range.end; ++step) {
    steps[count] = step;
    count += !product.skips_zeros || product.row[step] != 0 ? 1 : 0;
  }
  steps[count] = range.end - 1;
  return count;
}

// One step of each stream; they lie `distance` apart in the list. The processor's own prefetcher
// cannot tell which rows are skipped, so if `Aided` each stream's next one is asked for.
template <int Streams, bool Aided>
WEFT_INLINE void accumulate(const RowProduct& product, const std::int64_t* steps,
                            std::int64_t distance, float* sums) {
  const float* weights[Streams];
  const float* ahead[Streams];
  Floats factors[Streams];
  unrolled<Streams>([&](int i) WEFT_INLINE_LAMBDA {
    weights[i] = product.weights + steps[i * distance] * product.weight_stride;
    ahead[i] = product.weights + steps[i * distance + 1] * product.weight_stride;
    factors[i] = floats(product.row[steps[i * distance]]);
  });
  // Meanwhile asks for the columns of `wanted` from `first_wanted` on.
  const auto add = [&](Range columns, const float* const* wanted,
                       std::int64_t first_wanted) WEFT_INLINE_LAMBDA {
    for_each_vector(columns.size(), [&](std::int64_t at, std::int64_t lanes) WEFT_INLINE_LAMBDA {
      const std::int64_t column = columns.begin + at;
      auto sum = load<Floats>(sums + column);
      unrolled<Streams>([&](int i) WEFT_INLINE_LAMBDA {
        if (Aided && at * sizeof(float) % kCacheLine == 0)
          __builtin_prefetch(wanted[i] + first_wanted + at, 0, kLeadIsShort ? 3 : 2);
        sum = fma(load_some(weights[i] + column, lanes), factors[i], sum);
      });
      store(sums + column, sum);
    });
  };
  const std::int64_t turn = Aided && kLeadIsShort && product.columns > kShortLead
                                ? (product.columns - kShortLead) / kFloatLanes * kFloatLanes
                                : 0;
  add({0, turn}, weights, kShortLead);
  add({turn, product.columns}, ahead, 0);
}

template <int Streams, bool Aided>
void multiply(const RowProduct& product) {
  alignas(Floats) float sums[RowProduct::kMostColumns];
  __builtin_memset(sums, 0, round_up(product.columns, kFloatLanes) * sizeof(float));
  for (std::int64_t first = 0; first < product.depth; first += kListed) {
    std::int64_t steps[kListed + 1];
    const std::int64_t count =
        list_steps(product, {first, smaller(first + kListed, product.depth)}, steps);
    const std::int64_t length = count / Streams;
    for (std::int64_t i = 0; i < length; ++i)
      accumulate<Streams, Aided>(product, steps + i, length, sums);
    for (std::int64_t i = length * Streams; i < count; ++i)
      accumulate<1, Aided>(product, steps + i, 0, sums);
  }
  finish_row(sums, product.to.bias, product.to, 0, product.columns);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::RowProductKernels
weft::cpu::kernels_for<weft::cpu::RowProductKernels, weft::cpu::WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA;
  constexpr bool kHasBoth = kIsa == Isa::AVX512;
  constexpr int kOtherStreams = kHasBoth ? kUnaidedStreams : kStreams;
  return {multiply<kStreams, true>, multiply<kOtherStreams, !kHasBoth>};
}
