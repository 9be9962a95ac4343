#pragma once

#include <memory>
#include <string>
#include <vector>

#include <weft/node.hpp>

#pragma GCC visibility push(default)
namespace weft {

struct GraphState;

/// A cheap handle to a tensor of a graph, or to a constant that any graph can use.
class Value {
 public:
  /// No value: an optional operand that is left out.
  Value() = default;
  /// A constant. Its data is shared, not copied, and must not change afterwards.
  Value(Tensor constant);
  /// A float32 constant with no axes. Element-wise functions take it with any float type.
  Value(float constant);

  /// Whether it is a value at all.
  explicit operator bool() const { return graph_ || constant_; }
  /// Its type, shape and quantisation. Open dimensions have their example sizes.
  TensorInfo info() const;
  /// Its shape, as in `info`.
  Shape shape() const { return info().shape; }
  /// Its data if it is a constant that belongs to no graph, else null. Dequantised weights give
  /// null.
  const Tensor* constant() const { return constant_.get(); }

  /// Names the node that made it, for plans, profiles and errors. Throws if no node did.
  Value named(std::string name) const;
  /// Says where the node that made it should run; this beats every other hint. Throws if no node
  /// did.
  Value on(TargetHint target) const;

 private:
  friend struct GraphState;

  std::shared_ptr<GraphState> graph_;
  int id_ = 0;
  std::shared_ptr<const Tensor> constant_;
};

/// Adds `node` to the graph of its inputs, and gives its outputs. If all inputs are constants of no
/// graph, the outputs are computed at once.
/// @throws Error if the inputs do not fit the node, or belong to different graphs.
std::vector<Value> add_node(std::unique_ptr<INode> node, const std::vector<Value>& inputs);

}  // namespace weft
#pragma GCC visibility pop
