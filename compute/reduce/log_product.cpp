#include "compute/reduce/log_product.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <weft/tensor_info.hpp>

namespace weft::reduce {
namespace {

constexpr int kLogBits = 61;           // Between the two flags, less the log's own sign.
constexpr int kIntegerBits = 8;        // Of log2 of any scale times any code.
constexpr int kMostFractionBits = 44;  // What a double resolves beside those.

// A product this close to halfway between two steps, in log2, is a tie: half a float32's last
// place.
constexpr double kTieWidth = 0x1p-24;

}  // namespace

LogTable make_log_table(const TensorInfo& input, const TensorInfo& output, std::int64_t terms) {
  const auto term_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(terms)));
  const int fraction_bits = std::min(kLogBits - kIntegerBits - term_bits, kMostFractionBits);
  const auto fixed = [&](double log) { return 2 * std::llround(std::ldexp(log, fraction_bits)); };

  LogTable table{};
  for (int byte = 0; byte < 256; ++byte) {
    const int code = input.type == DataType::I8 ? static_cast<std::int8_t>(byte) : byte;
    const double real =
        double{input.quantization.scale()} * (code - input.quantization.zero_point());
    const std::uint64_t sign = real < 0 ? std::uint64_t{1} << 63 : 0;
    table.logs[byte] = real == 0 ? 1 : sign + fixed(std::log2(std::abs(real)));
  }
  table.thresholds[0] = std::numeric_limits<std::int64_t>::min();
  for (int steps = 1; steps < 256; ++steps) {
    const double halfway = std::log2((steps - 0.5) * output.quantization.scale());
    table.thresholds[steps] = fixed(halfway + (steps % 2 == 0 ? -kTieWidth : kTieWidth));
  }
  return table;
}

int steps_of(std::uint64_t log, const LogTable& table) {
  if ((log & 1) != 0) return 0;
  const std::int64_t magnitude = magnitude_of(log);
  int steps = 0;
  for (int stride = 128; stride > 0;
       stride /= 2) {  // Without branches, which would be guessed wrong.
    steps += stride * static_cast<int>(table.thresholds[steps + stride] <= magnitude);
  }
  return static_cast<std::uint64_t>(magnitude) == log ? steps : -steps;
}

}  // namespace weft::reduce
