#include <utility>

#include "kernels_neon/normalize/slice_kernels.hpp"
#include "kernels_neon/simd/storage.hpp"
#include "kernels_neon/simd/transcendental.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// A NaN need not survive in a maximum here: it reaches every result through the sum.

constexpr float kLowest = -__builtin_inff();
using EveryLane = std::make_integer_sequence<int, kFloatLanes>;

// Every lane becomes the combination of all.
template <int Distance = kFloatLanes / 2, class Combine, int... lane>
WEFT_INLINE Floats across_lanes(Floats x, Combine combine,
                                std::integer_sequence<int, lane...> all) {
  x = combine(x, __builtin_shufflevector(x, x, (lane ^ Distance)...));
  if constexpr (Distance == 1) {
    return x;
  } else {
    return across_lanes<Distance / 2>(x, combine, all);
  }
}

template <int... lane>
WEFT_INLINE Ints lane_numbers(std::integer_sequence<int, lane...>) {
  return Ints{lane...};
}

WEFT_INLINE Floats row_maximum(const float* from, std::int64_t whole, Floats ending) {
  Floats largest[4] = {ending, ending, ending, ending};
  std::int64_t at = 0;
  for (; at + 4 * kFloatLanes <= whole; at += 4 * kFloatLanes) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      largest[i] = at_least(load_floats(from + at + i * kFloatLanes), largest[i]);
    }
  }
  for (; at < whole; at += kFloatLanes) largest[0] = at_least(load_floats(from + at), largest[0]);
  return across_lanes(
      at_least(at_least(largest[0], largest[1]), at_least(largest[2], largest[3])),
      [](Floats a, Floats b) { return at_least(a, b); }, EveryLane{});
}

// Adds up the powers of `whole` elements, in stretches so that a long row loses no accuracy, and
// keeps them unless `to` is null.
WEFT_INLINE Floats sum_powers(const float* from, float* to, std::int64_t whole, Floats largest) {
  constexpr std::int64_t kStretch = 256 * kFloatLanes;
  Floats total = {};
  for (std::int64_t at = 0; at < whole;) {
    Floats sum = {};
    for (const std::int64_t end = at + kStretch < whole ? at + kStretch : whole; at < end;
         at += kFloatLanes) {
      const Floats power = quick_exp_to_89(load_floats(from + at) - largest);
      if (to != nullptr) store(to + at, power);
      sum += power;
    }
    total += sum;
  }
  return total;
}

// A row is whole vectors and an ending, which stays in a register and may overlap them.
template <bool kLog>
void softmax_rows(const SliceBlock block) {
  const std::int64_t whole = (block.length - 1) / kFloatLanes * kFloatLanes;
  const std::int64_t count = whole > 0 ? kFloatLanes : block.length;
  const std::int64_t last = block.length - count;
  const Ints lanes = lane_numbers(EveryLane{});
  const auto present = lanes < static_cast<int>(count);
  const auto fresh = lanes >= static_cast<int>(whole - last);
  for (std::int64_t row = 0; row < block.count; ++row) {
    const float* const from = block.from + row * block.length;
    float* const to = block.to + row * block.length;
    const Floats ending = present ? load_floats(from + last, count) : floats(kLowest);
    const Floats largest = row_maximum(from, whole, ending);
    const Floats powers = quick_exp_to_89(ending - largest);
    const Floats sum = across_lanes(
        sum_powers(from, kLog ? nullptr : to, whole, largest) + (fresh ? powers : Floats{}),
        [](Floats a, Floats b) { return a + b; }, EveryLane{});
    const Floats finish = kLog ? log(sum) : 1 / sum;
    for (std::int64_t at = 0; at < whole; at += kFloatLanes) {
      store(to + at,
            kLog ? load_floats(from + at) - largest - finish : load_floats(to + at) * finish);
    }
    store_floats(to + last, kLog ? ending - largest - finish : powers * finish, count);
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
          at_least(load_floats(block.from + at, count), load_floats(largest + column)));
  });
  const auto shifted = [&](std::int64_t at, std::int64_t column, std::int64_t count) {
    return load_floats(block.from + at, count) - load_floats(largest + column);
  };
  each_element([&](std::int64_t at, std::int64_t column, std::int64_t count) {
    const Floats power = quick_exp_to_89(shifted(at, column, count));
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
        kLog ? shifted(at, column, count) - finish : load_floats(block.to + at, count) * finish,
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
