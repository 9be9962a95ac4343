#include "graph/plan/constants.hpp"

#include "compute/footprint.hpp"
#include "compute/message.hpp"
#include "compute/relayout.hpp"

namespace weft {
namespace {

struct HostForm {
  Tensor tensor;
  std::size_t copied_bytes;

  std::size_t bytes() const { return copied_bytes; }
};

HostForm host_form(const Tensor& tensor, const TensorInfo& layout) {
  const Tensor usable = laid_out(tensor, layout);
  const std::size_t copied = usable.data == tensor.data ? 0 : footprint(layout).size();
  return {usable, copied};
}

}  // namespace

ResidentConstant materialize(const Constant& constant, const TensorInfo& layout,
                             const opencl::Device* device) {
  // A model has one context, so its constants meet one device only.
  const std::string format = message("{} strides {}", device ? "device" : "host", layout.strides);
  if (device == nullptr) {
    const auto form = constant.packed<HostForm>(
        format, [&](const Tensor& tensor) { return host_form(tensor, layout); });
    return {{form->tensor.data}, form};
  }
  const Range bytes = footprint(layout);
  const auto memory = constant.packed<opencl::Memory>(format, [&](const Tensor& tensor) {
    const HostForm form = host_form(tensor, layout);
    return device->allocate(bytes.size(), static_cast<std::byte*>(form.tensor.data) + bytes.begin);
  });
  return {memory->buffer() + -bytes.begin, memory};
}

}  // namespace weft
