#include "compute/relayout.hpp"

#include "compute/elements.hpp"
#include "compute/footprint.hpp"

namespace weft {

Tensor allocate_strided(const TensorInfo& info) {
  const Range bytes = footprint(info);
  const Tensor block(TensorInfo{DataType::U8, {bytes.size()}});
  return {{static_cast<std::byte*>(block.data) - bytes.begin, info}, block.storage()};
}

Tensor laid_out(const Tensor& tensor, const TensorInfo& layout) {
  const TensorInfo info = tensor.info.with_strides(layout.strides);
  if (info.same_layout(tensor.info)) return {{tensor.data, info}, tensor.storage()};
  Tensor result = allocate_strided(info);
  copy_elements(tensor, result);
  return result;
}

}  // namespace weft
