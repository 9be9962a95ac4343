#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Where a mask is true, in row-major order: NumPy's `argwhere`.
///
/// Input: BOOL with M elements, in any layout. Outputs: i32 indices [M, rank], which are -1 past
/// the count, and that count, an i32 scalar. Throws if M is more than an i32 holds.
struct NonZero {};

}  // namespace weft
#pragma GCC visibility pop
