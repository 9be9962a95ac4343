#pragma once

#include <weft/tensor.hpp>

namespace weft {

// An uninitialised dense tensor for a passing use, such as weights on their way to being packed.
// Its pages go back to the system with it; the heap would keep them.
Tensor temporary_tensor(const TensorInfo& info);

}  // namespace weft
