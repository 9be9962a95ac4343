#include "compute/pool/overlap_add.hpp"

#include "kernels_cl/items.hpp"
#include "kernels_cl/narrow.hpp"
#include "kernels_cl/upload.hpp"
#include "overlap_add.cl.hpp"

namespace weft::opencl {
namespace {

class OverlapFunction final : public IFunction {
 public:
  OverlapFunction(const Coverage& coverage, const Signature& signature, const Device& device)
      : kernel_(device, Program{kOverlapAddCl}, "overlap_add"),
        patches_(signature.inputs[0]),
        output_(signature.outputs[0]),
        image_(coverage.image),
        starts_(upload(coverage.starts, device)),
        offsets_(upload(coverage.offsets, device)) {}

  void run(const Invocation& call) override {
    const std::int32_t has_bias = call.inputs.size() == 2;
    kernel_.launch(call, item_each(kernel_, output_.count(), kLargeGroup), call.inputs[0],
                   call.inputs.back(), call.outputs[0], starts_.buffer(), offsets_.buffer(),
                   has_bias, narrow(output_.count()), narrow(output_.shape[1]),
                   narrow(output_.strides[1]), narrow(image_[0]), narrow(image_[1]),
                   narrow(image_[2]), patches_.strides[0], patches_.strides[2]);
  }

 private:
  Kernel kernel_;
  TensorInfo patches_;
  TensorInfo output_;
  Shape image_;
  Memory starts_;
  Memory offsets_;
};

}  // namespace

// Neighbouring items write neighbouring elements, so the output follows the patches' order.
template <>
Selection select(const OverlapAdd& op, Signature signature, const Device& device) {
  TensorInfo& output = signature.outputs[0];
  if (std::string refusal = item_count_refusal(output); !refusal.empty()) return {refusal};
  output = signature.inputs[0].strides[2] == 1 ? output.channels_last() : output.row_major();
  if (signature.inputs.size() == 2) signature.inputs[1].strides = {1};
  return {.kernel = "overlap add",
          .signature = std::move(signature),
          .make = [op, &device](const Signature& accepted) {
            return std::make_unique<OverlapFunction>(coverage_of(op, accepted.inputs[0]), accepted,
                                                     device);
          }};
}

}  // namespace weft::opencl
