#pragma once

#include <weft/operators/typed.hpp>

#include "graph/operator_node.hpp"
#include "graph/passes/fuse_typed_chains.hpp"

namespace weft {

class TypedNode : public OperatorNode<TypedElementwise>, public Brings<fuse_typed_chains> {
 public:
  using OperatorNode::OperatorNode;

  std::unique_ptr<INode> clone() const override { return std::make_unique<TypedNode>(*this); }
};

}  // namespace weft
