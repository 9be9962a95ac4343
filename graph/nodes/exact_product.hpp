#pragma once

#include <utility>

#include <weft/node.hpp>

namespace weft {

// A product that only multiplies and adds, whatever the hints: the faster methods round.
class ExactProduct final : public INode {
 public:
  ExactProduct(std::shared_ptr<const INode> product, ConvolutionMethod method)
      : product_(std::move(product)), method_(method) {}

  const INode& product() const { return *product_; }
  ConvolutionMethod method() const { return method_; }

  Description describe() const override { return product_->describe(); }
  std::unique_ptr<INode> clone() const override { return std::make_unique<ExactProduct>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands inputs) const override {
    return product_->infer_outputs(inputs);
  }
  GraphHints node_override_hints(GraphHints hints) const override {
    hints.precision = Precision::F32;
    return hints;
  }
  Selection select_kernel(const GraphContext& context, const GraphHints& hints,
                          Signature signature) const override {
    signature.convolution = method_;
    return product_->select_kernel(context, hints, std::move(signature));
  }
  double operations(const Signature& signature) const override {
    return product_->operations(signature);
  }

 private:
  std::shared_ptr<const INode> product_;
  ConvolutionMethod method_;
};

}  // namespace weft
