#include "graph/plan/constants.hpp"

#include "compute/footprint.hpp"
#include "compute/message.hpp"
#include "compute/relayout.hpp"

namespace weft {
namespace {

// It counts among the weights even if it is the constant itself, read where it lies.
struct HostForm {
  Tensor tensor;

  std::size_t bytes() const { return footprint(tensor.info).size(); }
};

}  // namespace

ResidentConstant materialize(const Constant& constant, const TensorInfo& layout,
                             const opencl::Device* device) {
  // A model has one context, so its constants meet one device only.
  const std::string format = message("{} strides {}", device ? "device" : "host", layout.strides);
  if (device == nullptr) {
    const auto form = constant.packed<HostForm>(
        format, [&](const Tensor& tensor) { return HostForm{laid_out(tensor, layout)}; });
    return {{form->tensor.data}, form};
  }
  const Range bytes = footprint(layout);
  const auto memory = constant.packed<opencl::Memory>(format, [&](const Tensor& tensor) {
    const Tensor source = laid_out(tensor, layout);
    return device->allocate(bytes.size(), static_cast<std::byte*>(source.data) + bytes.begin);
  });
  return {memory->buffer() + -bytes.begin, memory};
}

}  // namespace weft
