// Host tensors with any strides, gaps and reversed axes included. Simple, not fast.
#pragma once

#include <weft/tensor.hpp>

namespace weft {

// Zeroed memory with exactly the strides of `info`.
Tensor allocate_strided(const TensorInfo& info);

// The tensor, or a copy if its address is no multiple of its element size.
Tensor aligned(const Tensor& tensor);

// The same values, aligned, with the strides of `layout`; no copy if they are so already.
Tensor laid_out(const Tensor& tensor, const TensorInfo& layout);

}  // namespace weft
