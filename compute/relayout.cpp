#include "compute/relayout.hpp"

#include "compute/elements.hpp"
#include "compute/footprint.hpp"

namespace weft {

Tensor allocate_strided(const TensorInfo& info) {
  const Range bytes = footprint(info);
  const Tensor block(TensorInfo{DataType::U8, {bytes.size()}});
  return {{static_cast<std::byte*>(block.data) - bytes.begin, info}, block.storage()};
}

Tensor aligned(const Tensor& tensor) {
  const auto address = reinterpret_cast<std::uintptr_t>(tensor.data);
  return address % size_of(tensor.info.type) == 0 ? tensor : Tensor::copy_of(tensor);
}

Tensor laid_out(const Tensor& tensor, const TensorInfo& layout) {
  const TensorInfo info = tensor.info.with_strides(layout.strides);
  const Tensor source = info.same_layout(tensor.info) ? aligned(tensor) : tensor;
  if (info.same_layout(source.info)) return {{source.data, info}, source.storage()};
  Tensor result = allocate_strided(info);
  copy_elements(source, result);
  return result;
}

}  // namespace weft
