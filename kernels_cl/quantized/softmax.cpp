#include "compute/quantized/softmax.hpp"

#include "code_rounding.cl.hpp"
#include "code_softmax.cl.hpp"
#include "compute/normalize/slices.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/narrow.hpp"
#include "kernels_cl/normalize/team.hpp"
#include "team.cl.hpp"

namespace weft::opencl {
namespace {

class CodeSoftmax final : public IFunction {
 public:
  CodeSoftmax(const QuantizedSoftmax& softmax, const TensorInfo& x, const Device& device)
      : kernel_(device, Program{kTeamCl, kCodeRoundingCl, kCodeSoftmaxCl}.define("Shared", "ulong"),
                "code_softmax"),
        slices_(slices_along(x, softmax.axis)),
        teams_(slices_.length, slices_.inner, device, kernel_),
        flip_(x.type == DataType::I8 ? 0x80 : 0) {
    const SoftmaxFormula formula(softmax, x);
    formula_ = device.allocate(sizeof formula, &formula);
  }

  void run(const Invocation& call) override {
    const std::int64_t count = slices_.outer * slices_.inner;
    kernel_.launch(call, teams_.grid(count), call.inputs[0], call.outputs[0], formula_.buffer(),
                   narrow(count), narrow(slices_.length), narrow(slices_.inner), teams_.size,
                   flip_);
  }

 private:
  Kernel kernel_;
  Slices slices_;
  Teams teams_;
  std::uint32_t flip_;
  Memory formula_;
};

}  // namespace

template <>
Selection select(const QuantizedSoftmax& softmax, Signature signature, const Device& device) {
  if (std::string refusal = item_count_refusal(signature.outputs[0]); !refusal.empty()) {
    return {refusal};
  }
  ask_for_one_dense_layout(signature);
  return {.kernel = "table softmax",
          .signature = std::move(signature),
          .make = [softmax, &device](const Signature& accepted) {
            return std::make_unique<CodeSoftmax>(softmax, accepted.inputs[0], device);
          }};
}

}  // namespace weft::opencl
