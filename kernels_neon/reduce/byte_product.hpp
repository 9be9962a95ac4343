// The algebra that multiplies 8-bit codes; see compute/reduce/log_product.hpp.
#pragma once

#include "kernels_neon/reduce/algebra.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/permute.hpp"
#include "kernels_neon/simd/steering.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

// What a whole vector of codes at a time can tell of their distances from the zero point.
struct FactorCensus {
  int digits;  // The sum of their logarithms to base 4, each rounded down.
  bool negative;
};

// Of at least one vector of codes, none of which is zero.
inline FactorCensus census_of(const std::uint8_t* codes, std::int64_t length,
                              const reduce::Recipe& recipe) {
  using Signed = Register<std::int8_t>;
  using Bytes = Register<std::uint8_t>;
  const auto flip = static_cast<std::uint8_t>(recipe.flip ^ 0x80);
  const auto zero = splat<Signed>(static_cast<std::int8_t>(recipe.input_zero - 128));
  // Lowered by 128, as x86 compares only signed bytes.
  const auto limit = [](int power) {
    return held(splat<Signed>(static_cast<std::int8_t>(power - 129)));
  };
  const Signed limits[] = {limit(4), limit(16), limit(64)};
  Register<std::uint16_t> digits{};
  Signed signs{};
  const auto count = [&](std::int64_t at, Signed wanted) WEFT_INLINE_LAMBDA {
    const auto code = bit_cast<Signed>(load<Bytes>(codes + at) ^ flip);
    const Bytes distance =
        bit_cast<Bytes>(code > zero ? code : zero) - bit_cast<Bytes>(code < zero ? code : zero);
    const auto lowered = bit_cast<Signed>(distance ^ 0x80);
    const Signed reached = -(lowered > limits[0]) - (lowered > limits[1]) - (lowered > limits[2]);
    digits = add_pairs(digits, bit_cast<Bytes>(reached & wanted));
    signs ^= (code < zero) & wanted;
  };
  const std::int64_t last = length - kVectorBytes;
  std::int64_t at = 0;
  for (; at < last; at += kVectorBytes) count(at, ~Signed{});
  count(last, kLaneNumbers<Signed> >= static_cast<std::int8_t>(at - last));
  const auto plus = [](auto a, auto b) WEFT_INLINE_LAMBDA { return a + b; };
  return {fold_lanes(digits, plus), fold_lanes(bit_cast<Bytes>(signs), plus) % 2 != 0};
}

struct TimesInLogs {
  static constexpr int kIdentity = 0;
  template <class V>
  WEFT_INLINE static V combine(V a, V b) {
    return reduce::multiply_logs(a, b);
  }
};

struct ByteProduct : Fold<std::uint8_t, std::uint64_t, TimesInLogs> {
  static constexpr int kLongestRow = 4096;  // A zero spares it the rest.
  static constexpr int kFewestCounted = kWidestVectorBytes;
  static constexpr Total kInRange = 1;  // The log of zero, which no bound is.

  explicit ByteProduct(const ReduceParameters& parameters)
      : recipe(parameters.recipe), table(*parameters.logs) {}

  WEFT_INLINE Lanes term(Elements codes) const {
    return from_lanes<Lanes>([&](int lane) { return table.logs[codes[lane]]; });
  }
  void finish(const Total* totals, std::int64_t count, void* results) const {
    for (std::int64_t i = 0; i < count; ++i) {
      const int code = reduce::steps_of(totals[i], table) + recipe.output_zero;
      static_cast<std::uint8_t*>(results)[i] = (code < 0     ? 0
                                                : code > 255 ? 255
                                                             : code) ^
                                               recipe.flip;
    }
  }

  // Most products of many factors saturate or vanish. If bounds on the magnitude prove that, the
  // bound gives the same result as the true log would.
  Total log_out_of_range(const Element* codes, std::int64_t length) const {
    const auto log_of = [&](int distance) {
      const int code = recipe.input_zero + (recipe.input_zero < 128 ? distance : -distance);
      return reduce::magnitude_of(table.logs[code ^ recipe.flip]);
    };
    const std::int64_t digit = log_of(4) - log_of(1);
    const FactorCensus census = census_of(codes, length, recipe);
    // One more digit on each side is far more than the rounding of all the logs.
    const std::int64_t least = length * log_of(1) + (census.digits - 1) * digit;
    const std::int64_t most = least + (length + 2) * digit;
    const Total sign = Total{census.negative} << 63;
    if (least >= table.thresholds[255]) return sign + least;
    return most < table.thresholds[1] ? sign + most : kInRange;
  }

  // Finding a zero is twenty times faster than looking up the factors, and without one their logs
  // simply add.
  Total of_row(const Element* codes, std::int64_t length) const {
    const auto zero = static_cast<Element>(recipe.input_zero ^ recipe.flip);
    const std::uint64_t* logs = table.logs;
    if (__builtin_memchr(codes, zero, length) != nullptr) return logs[zero];
    if (length == recipe.terms && length >= kFewestCounted) {
      if (const Total log = log_out_of_range(codes, length); log != kInRange) return log;
    }
    Total total = 0;
    for (; length >= 4; length -= 4, codes += 4) {
      total += (logs[codes[0]] + logs[codes[1]]) + (logs[codes[2]] + logs[codes[3]]);
    }
    for (; length > 0; --length) total += logs[*codes++];
    return total;
  }

  static void rows(const ReduceParameters& parameters, const ReduceBlock& block, void* totals) {
    const ByteProduct product(parameters);
    for (std::int64_t row = 0; row < block.count; ++row) {
      const Element* codes = static_cast<const Element*>(block.data) + row * block.pitch;
      static_cast<Total*>(totals)[row] = product.of_row(codes, block.length);
    }
  }

  const reduce::Recipe& recipe;
  const reduce::LogTable& table;
};

}  // namespace weft::cpu::WEFT_ISA::reduction
