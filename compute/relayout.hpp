// Host tensors with any strides, gaps and reversed axes included. Simple, not fast.
#pragma once

#include <weft/tensor.hpp>

namespace weft {

// Zeroed memory with exactly the strides of `info`.
Tensor allocate_strided(const TensorInfo& info);

// The same values with the strides of `layout`; no copy if it has them already.
Tensor laid_out(const Tensor& tensor, const TensorInfo& layout);

}  // namespace weft
