#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// What lies beyond the ends of an axis, shown for two elements before `a b c`.
enum class PadMode : std::uint8_t {
  CONSTANT,   ///< `v v a b c`, for a given value.
  EDGE,       ///< `a a a b c`.
  REFLECT,    ///< `c b a b c`; the padding is shorter than the axis.
  SYMMETRIC,  ///< `b a a b c`; the padding is no longer than the axis.
  WRAP,       ///< `b c a b c`.
};

/// Extends the last axes. Any type and layout. Throws on padding that the mode cannot give, if a
/// padded axis has scales of its own, or if the channels have no one code for `value`.
struct Pad {
  Dims before = {};  ///< Elements in front of each axis. With a constant, negative removes some.
  Dims after = {};   ///< Elements behind each axis; by default as many as in front.
  PadMode mode = PadMode::CONSTANT;  ///< What the new elements hold.
  double value = 0;                  ///< The real constant, rounded and saturated to the type.
};

}  // namespace weft
#pragma GCC visibility pop
