// The node of every built-in operator. Only the files of graph/nodes include this.
#pragma once

#include <weft/value.hpp>

#include "graph/builtin_node.hpp"

namespace weft {

template <class Op>
class OperatorNode : public BuiltinNode {
 public:
  explicit OperatorNode(Op op) : op_(std::move(op)) {}

  Description describe() const override { return weft::describe(op_); }
  std::unique_ptr<INode> clone() const override { return make_node(op_); }
  std::vector<TensorInfo> infer_outputs(Operands inputs) const override {
    return infer(op_, inputs);
  }

  Selection select_kernel(const GraphContext& context, const GraphHints& hints,
                          Signature signature) const override {
    if (hints.target == TargetHint::CPU) {
      return cpu::select(op_, std::move(signature), context.cpu_device());
    }
    if constexpr (WEFT_HAS_OPENCL) {
      if (hints.target == TargetHint::OPENCL) {
        return opencl::select(op_, std::move(signature), *context.opencl_device());
      }
    }
    return select_plain_loops(std::move(signature),
                              [op = op_](Views in, Views out) { reference(op, in, out); });
  }

  std::optional<View> view([[maybe_unused]] const TensorInfo& input) const override {
    if constexpr (requires { op_.view(input); }) return op_.view(input);
    return std::nullopt;
  }
  double operations(const Signature& signature) const override {
    return operation_count(op_, signature);
  }

  const void* descriptor(const std::type_info& type) const override {
    return type == typeid(Op) ? &op_ : nullptr;
  }
  std::unique_ptr<INode> with_descriptor(const void* other) const override {
    return make_node(*static_cast<const Op*>(other));
  }

 private:
  Op op_;
};

template <class Op>
std::unique_ptr<INode> make_node(const Op& op) {
  return std::make_unique<OperatorNode<Op>>(op);
}

// Adds an operator that has one output. For several, call `add_node(make_node(op), inputs)`.
template <class Op>
Value add_operator(const Op& op, const std::vector<Value>& inputs) {
  return add_node(make_node(op), inputs).front();
}

// `inputs`, and `last` unless it was left out.
inline std::vector<Value> with_optional(std::vector<Value> inputs, const Value& last) {
  if (last) inputs.push_back(last);
  return inputs;
}

}  // namespace weft

// Once per descriptor: gives users its `make_node`, and so `is_supported`.
#define WEFT_OPERATOR_NODE(Op) template std::unique_ptr<INode> make_node(const Op&)
