// The product of 8-bit codes, as a sum of fixed-point logarithms. A float product depends on the
// order of its factors and can overflow on the way; this one is the same in any order.
//
// A "log" is 64 bits. Bit 0 says that a factor was zero, bit 63 flips with each negative factor,
// and the bits between hold log2 of the magnitude in two's complement. The log of 1 is 0.
#pragma once

#include <cstdint>

namespace weft {
struct TensorInfo;
}

namespace weft::reduce {

struct LogTable {
  std::uint64_t logs[256];       // By an input element's byte.
  std::int64_t thresholds[256];  // The least log whose magnitude rounds to that many output steps.
};

// With as many fraction bits as a product of `terms` factors leaves room for.
LogTable make_log_table(const TensorInfo& input, const TensorInfo& output, std::int64_t terms);

// For scalars and vectors alike.
template <class Log>
[[gnu::always_inline]] inline Log multiply_logs(Log a, Log b) {
  return (a + (b & ~std::uint64_t{1})) | (b & 1);
}

// Without its sign, in the units of `LogTable::thresholds`.
[[gnu::always_inline]] inline std::int64_t magnitude_of(std::uint64_t log) {
  return static_cast<std::int64_t>(log << 1) >> 1;
}

// The product in steps of the output's scale, from -255 to 255.
int steps_of(std::uint64_t log, const LogTable& table);

}  // namespace weft::reduce
