#include "kernels_neon/normalize/slice_kernels.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/masked_load.hpp"
#include "kernels_neon/simd/permute.hpp"
#include "kernels_neon/simd/transcendental.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// A NaN need not survive in a maximum here: it reaches every result through the sum.

constexpr float kLowest = -__builtin_inff();

WEFT_INLINE float row_maximum(const float* from, std::int64_t whole, Floats ending) {
  Floats largest[4] = {ending, ending, ending, ending};
  std::int64_t at = 0;
  for (; at + 4 * kFloatLanes <= whole; at += 4 * kFloatLanes) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      largest[i] = at_least(load_floats(from + at + i * kFloatLanes), largest[i]);
    }
  }
  for (; at < whole; at += kFloatLanes) largest[0] = at_least(load_floats(from + at), largest[0]);
  return fold_lanes(at_least(at_least(largest[0], largest[1]), at_least(largest[2], largest[3])),
                    [](Floats a, Floats b) { return at_least(a, b); });
}

// Memory is idle meanwhile, so it fetches what lies `ahead`.
template <bool kKeepsPowers>
WEFT_INLINE Floats sum_stretch(const float* from, float* to, std::int64_t count, Floats largest,
                               std::int64_t ahead) {
  Floats sum = {};
  for (std::int64_t at = 0; at < count; at += kFloatLanes) {
    const Floats power = exp_to_most(load_floats(from + at) - largest);
    __builtin_prefetch(from + at + ahead);
    if (kKeepsPowers) store(to + at, power);
    sum += power;
  }
  return sum;
}

// Adds the powers of `whole` elements to `total`, in stretches so that long rows lose no accuracy.
template <bool kKeepsPowers>
WEFT_INLINE Floats sum_powers(const float* from, float* to, std::int64_t whole, Floats largest,
                              std::int64_t ahead, Floats total) {
  constexpr std::int64_t kStretch = 256 * kFloatLanes;
  std::int64_t at = 0;
  for (; at + kStretch < whole; at += kStretch) [[unlikely]] {
    total += sum_stretch<kKeepsPowers>(from + at, to + at, kStretch, largest, ahead);
  }
  return total + sum_stretch<kKeepsPowers>(from + at, to + at, whole - at, largest, ahead);
}

// A row is whole vectors and an ending, which may overlap them.
struct RowShape {
  std::int64_t length;
  std::int64_t whole = (length - 1) / kFloatLanes * kFloatLanes;
  std::int64_t count = whole > 0 ? kFloatLanes : length;  // Of the ending.
  std::int64_t last = length - count;                     // Where that starts.
};

// Up to one row per lane. Each pass covers them all, so that short rows do not wait for each
// other's reductions, and the sums share one division or logarithm.
template <bool kLog>
WEFT_INLINE void softmax_few_rows(const float* from, float* to, std::int64_t rows, RowShape shape) {
  const auto [length, whole, count, last] = shape;
  const auto present = kLaneNumbers<Ints> < static_cast<int>(count);
  const auto fresh = kLaneNumbers<Ints> >= static_cast<int>(whole - last);
  float largest[kFloatLanes];
  float finish[kFloatLanes] = {};
  Floats endings[kFloatLanes];
  for (std::int64_t row = 0; row < rows; ++row) {
    endings[row] = present ? load_some(from + row * length + last, count) : floats(kLowest);
    largest[row] = row_maximum(from + row * length, whole, endings[row]);
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    const Floats powers = exp_to_most(endings[row] - largest[row]);
    if (!kLog) endings[row] = powers;
    const Floats sums =
        sum_powers<!kLog>(from + row * length, to + row * length, whole, floats(largest[row]),
                          rows * length, fresh ? powers : Floats{});
    finish[row] = fold_lanes(sums, [](Floats a, Floats b) { return a + b; });
  }
  store(finish, kLog ? log(load_floats(finish)) : 1 / load_floats(finish));
  for (std::int64_t row = 0; row < rows; ++row, from += length, to += length) {
    const auto result = [shift = largest[row], by = finish[row]](Floats x) {
      return kLog ? x - shift - by : x * by;
    };
    for (std::int64_t at = 0; at < whole; at += kFloatLanes) {
      store(to + at, result(load_floats((kLog ? from : to) + at)));
    }
    store_floats(to + last, result(endings[row]), count);
  }
}

template <bool kLog>
void softmax_rows(const SliceBlock block) {
  for (std::int64_t row = 0; row < block.count; row += kFloatLanes) {
    const std::int64_t rows = block.count - row < kFloatLanes ? block.count - row : kFloatLanes;
    softmax_few_rows<kLog>(block.from + row * block.length, block.to + row * block.length, rows,
                           {block.length});
  }
}

// Three passes down the rows, with a running value for each column.
template <bool kLog>
void softmax_columns(const SliceBlock block) {
  alignas(64) float largest[kMaxColumns];
  alignas(64) float sums[kMaxColumns];
  const auto each_element = [&](const auto& body) __attribute__((always_inline)) {
    for (std::int64_t row = 0; row < block.length; ++row) {
      for_each_vector(block.count, [&](std::int64_t column, auto count) {
        body(row * block.stride + column, column, count);
      });
    }
  };
  for (std::int64_t column = 0; column < block.count; column += kFloatLanes) {
    store(largest + column, floats(kLowest));
    store(sums + column, Floats{});
  }
  each_element([&](std::int64_t at, std::int64_t column, std::int64_t count) {
    store(largest + column,
          at_least(load_some(block.from + at, count), load_floats(largest + column)));
  });
  const auto shifted = [&](std::int64_t at, std::int64_t column, std::int64_t count) {
    return load_some(block.from + at, count) - load_floats(largest + column);
  };
  each_element([&](std::int64_t at, std::int64_t column, std::int64_t count) {
    const Floats power = exp_to_most(shifted(at, column, count));
    if (!kLog) store_floats(block.to + at, power, count);
    store(sums + column, load_floats(sums + column) + power);
  });
  for (std::int64_t column = 0; column < block.count; column += kFloatLanes) {
    const Floats sum = load_floats(sums + column);
    store(sums + column, kLog ? log(sum) : 1 / sum);
  }
  each_element([&](std::int64_t at, std::int64_t column, std::int64_t count) {
    const Floats finish = load_floats(sums + column);
    store_floats(
        block.to + at,
        kLog ? shifted(at, column, count) - finish : load_some(block.to + at, count) * finish,
        count);
  });
}

void along_rows(const SliceBlock& block, bool log) {
  (log ? softmax_rows<true> : softmax_rows<false>)(block);
}

void down_columns(const SliceBlock& block, bool log) {
  (log ? softmax_columns<true> : softmax_columns<false>)(block);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::SoftmaxKernels
weft::cpu::kernels_for<weft::cpu::SoftmaxKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::along_rows, WEFT_ISA::down_columns};
}
