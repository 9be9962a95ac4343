#pragma once

#include "graph/builtin_node.hpp"

namespace weft {

// Stands for several nodes, for the shapes of one plan and on the target that they were placed on.
// `Fusion` has their `outputs`, and a `select(signature)`.
template <class Fusion>
class MergedNode final : public BuiltinNode {
 public:
  MergedNode(Fusion fusion, double operations)
      : fusion_(std::move(fusion)), operations_(operations) {}

  Description describe() const override { return {"merged"}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<MergedNode>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands /*inputs*/) const override {
    return fusion_.outputs;
  }
  Selection select_kernel(const GraphContext& /*context*/, const GraphHints& /*hints*/,
                          Signature signature) const override {
    return fusion_.select(std::move(signature));
  }
  double operations(const Signature& /*signature*/) const override { return operations_; }

  const void* descriptor(const std::type_info& type) const override {
    return type == typeid(Fusion) ? &fusion_ : nullptr;
  }
  std::unique_ptr<INode> with_descriptor(const void* /*other*/) const override { return clone(); }

 private:
  Fusion fusion_;
  double operations_;
};

}  // namespace weft
