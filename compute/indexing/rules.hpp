// Checks that this family's operators share.
#pragma once

#include "compute/message.hpp"

namespace weft::indexing {

inline void require_one_scale(const TensorInfo& tensor) {
  require(tensor.quantization.channels() <= 1, "the input {} has {} scales; expected at most one",
          tensor, tensor.quantization.channels());
}

}  // namespace weft::indexing
