#include <weft/nodes/dense.hpp>

#include "compute/message.hpp"
#include "graph/operator_node.hpp"
#include "graph/passes/fuse_convolutions.hpp"

namespace weft {

template <>
std::unique_ptr<INode> make_node(const Conv& op) {
  struct ConvolutionNode final : OperatorNode<Conv>, Brings<fuse_convolutions> {
    using OperatorNode::OperatorNode;
  };
  return std::make_unique<ConvolutionNode>(op);
}

WEFT_OPERATOR_NODE(MatMul);

Value conv(const Value& x, const Value& weights, const Value& bias, const Conv& options) {
  return add_operator(options, with_optional({x, weights}, bias));
}

Value conv2d(const Value& x, const Value& weights, const Value& bias, const Conv& options) {
  require(x.shape().rank() == 4, "conv2d: the input has shape {}; expected [N, C, H, W]",
          x.shape());
  return conv(x, weights, bias, options);
}

Value linear(const Value& x, const Value& weights, const Value& bias) {
  return add_operator(MatMul{.transpose_b = true}, with_optional({x, weights}, bias));
}

Value matmul(const Value& a, const Value& b) { return add_operator(MatMul{}, {a, b}); }

}  // namespace weft
