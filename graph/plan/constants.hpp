#pragma once

#include <weft/opencl_target.hpp>

namespace weft {

struct ResidentConstant {
  Buffer address;
  std::shared_ptr<const void> keep_alive;
};

// A constant that a function reads as an ordinary tensor, with the strides of `layout`: on
// `device`, or on the host if that is null. Any copy is made once per model.
ResidentConstant materialize(const Constant& constant, const TensorInfo& layout,
                             const opencl::Device* device);

}  // namespace weft
