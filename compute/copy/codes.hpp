// Quantisation under operators that only move codes about.
#pragma once

#include <weft/tensor_info.hpp>

namespace weft {

// Whether `axis` has a scale per index.
bool has_scales_along(const TensorInfo& tensor, int axis);

// Throws if it has, for an operator that changes `axis`.
void require_no_scales_along(const TensorInfo& tensor, int axis);

// The scales of `count` channels, `step` apart from `first` on, for a tensor that has them along
// `axis`.
Quantization pick_channels(const Quantization& quantization, int axis, std::int64_t count,
                           std::int64_t first = 0, std::int64_t step = 1);

// The bits that store `real` in a channel of `tensor`, repeated to fill eight bytes.
std::uint64_t repeated_code(const TensorInfo& tensor, double real, std::size_t channel = 0);

// Throws unless one code stands for `real` in every channel.
void require_one_code(const TensorInfo& tensor, double real);

}  // namespace weft
