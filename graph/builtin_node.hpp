// How passes look inside built-in nodes, without linking the kernels of any operator.
#pragma once

#include <typeinfo>

#include <weft/node.hpp>

namespace weft {

class BuiltinNode : public INode {
 public:
  // The descriptor if it has this type, else null.
  virtual const void* descriptor(const std::type_info& type) const = 0;
  // A node of the same operator with another descriptor.
  virtual std::unique_ptr<INode> with_descriptor(const void* other) const = 0;
};

template <class Op>
const Op* descriptor_of(const INode& node) {
  const auto* builtin = dynamic_cast<const BuiltinNode*>(&node);
  return builtin ? static_cast<const Op*>(builtin->descriptor(typeid(Op))) : nullptr;
}

template <class... Ops>
bool is_any_of(const INode& node) {
  return (... || (descriptor_of<Ops>(node) != nullptr));
}

// `node` must have a descriptor of this type.
template <class Op>
std::unique_ptr<INode> with_descriptor(const INode& node, const Op& op) {
  return static_cast<const BuiltinNode&>(node).with_descriptor(&op);
}

}  // namespace weft
