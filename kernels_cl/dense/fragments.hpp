// The weights as matrix units read them: [matrix][panel of 32 columns][slice][4 fragments], filled
// up with zeros. In fragment 2m + part, the 16 bytes of lane 4g + t hold four steps of columns
// 4g + 2m and 4g + 2m + 1, as [pair of steps][column][step].
//
// Of a 16-bit type, a slice has 32 steps, and those four are from 8t + 4 part on. Of float32 it has
// 16, those are from 4t on, and the parts are the high and the low bfloat16 of `kSplitScale` times
// the weight.
#pragma once

#include <cstring>

#include <weft/tensor.hpp>

namespace weft::opencl::dense {

// Weights in a file may not be aligned.
template <class Weight>
Weight weight_at(const std::byte* line, std::int64_t index) {
  Weight weight;
  std::memcpy(&weight, line + index * std::int64_t{sizeof weight}, sizeof weight);
  return weight;
}

inline constexpr int kPanelColumns = 32;
inline constexpr float kSplitScale = 256;

inline int slice_steps(DataType type) { return 64 / static_cast<int>(size_of(type)); }

// `lines` has the first column of each step of each matrix, and `weights` the type and, on its last
// axis, the columns. The result is empty if a float32 weight is too large to split, or not finite.
Tensor pack_fragments(const TensorInfo& weights, std::span<const std::byte* const> lines,
                      std::int64_t depth);

}  // namespace weft::opencl::dense
