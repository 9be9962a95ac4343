// The weights as matrix units read them: [matrix][panel of 32 columns][slice][4 fragments], filled
// up with zeros. A slice of a column is 16 words, each of one, two or four steps. In fragment
// 2m + part, the 16 bytes of lane 4g + t hold words 4t + 2 part and the next of columns 4g + 2m and
// the next, as [word][column]. For a warpgroup they are words 8 part + t and the fourth after it.
#pragma once

#include <cstring>

#include <weft/tensor.hpp>

#include "compute/arithmetic.hpp"

namespace weft::opencl::dense {

// Weights in a file may not be aligned.
template <class Weight>
Weight weight_at(const std::byte* line, std::int64_t index) {
  Weight weight;
  std::memcpy(&weight, line + index * std::int64_t{sizeof weight}, sizeof weight);
  return weight;
}

// Calls `body` with an unsigned integer of the type's size, which is at most four bytes.
template <class Body>
void with_bits_of(DataType type, const Body& body) {
  if (size_of(type) == 1) return body(std::uint8_t{});
  if (size_of(type) == 2) return body(std::uint16_t{});
  body(std::uint32_t{});
}

inline constexpr int kPanelColumns = 32;

inline int slice_steps(DataType type) { return 64 / static_cast<int>(size_of(type)); }

// Of a panel. Their number is even, so that a stage of two lies within it.
inline std::int64_t slice_count(DataType type, std::int64_t depth) {
  return round_up(ceil_div(depth, slice_steps(type)), 2);
}

// `lines` has the first column of each step of each matrix, and `weights` the type and, on its last
// axis, the columns.
Tensor pack_fragments(const TensorInfo& weights, std::span<const std::byte* const> lines,
                      std::int64_t depth, bool for_warpgroups);

}  // namespace weft::opencl::dense
