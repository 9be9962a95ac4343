// The lists that this family's descriptors hold. `name` names a list in errors.
#pragma once

#include <string_view>

#include <weft/dims.hpp>

namespace weft {

// More than any extent or padding; sums of a few such values do not overflow.
inline constexpr std::int64_t kFar = std::int64_t{1} << 56;

// Throws unless each value lies from `least` to kFar.
void require_at_least(const Dims& values, std::string_view name, std::int64_t least);

// `values` for the last axes of `rank`, after zeros for the others.
Dims for_last_axes(const Dims& values, std::string_view name, int rank);

// Throws if the product is more than kFar.
std::int64_t checked_product(const Dims& factors);

struct NamedDims {
  std::string_view name;
  const Dims& values;
};

// The lists that are not empty, as "block [2, 2], crops [1, 1]".
std::string listed(std::initializer_list<NamedDims> lists);

}  // namespace weft
