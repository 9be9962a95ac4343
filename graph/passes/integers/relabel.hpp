#pragma once

#include <weft/node.hpp>

#include "compute/elements.hpp"

namespace weft::integers {

// The same codes under another `Quantization`, or none. ONNX's tensors carry no scales, and kernels
// read theirs from the tensors. Only the reference runs it; elsewhere it is a view.
class Relabel final : public INode {
 public:
  explicit Relabel(Quantization quantization) : quantization_(std::move(quantization)) {}

  Description describe() const override { return {"relabel"}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<Relabel>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands inputs) const override {
    return {{inputs[0].type, inputs[0].shape, quantization_}};
  }
  std::optional<View> view(const TensorInfo& input) const override { return View{input.strides}; }
  Selection select_kernel(const GraphContext& /*context*/, const GraphHints& /*hints*/,
                          Signature signature) const override {
    return select_plain_loops(std::move(signature),
                              [](Views in, Views out) { copy_elements(in[0], out[0]); });
  }

 private:
  Quantization quantization_;
};

}  // namespace weft::integers
