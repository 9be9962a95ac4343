#include <ostream>

#include <weft/node.hpp>

namespace weft {

void INode::print_info(std::ostream& stream) const {
  const Description description = describe();
  stream << description.type << '(' << description.parameters << ')';
}

std::unique_ptr<IFunction> INode::instantiate_node(const GraphContext& context,
                                                   const GraphHints& hints,
                                                   const Signature& signature) const {
  return select_kernel(context, hints, signature).make_exactly(signature);
}

double INode::operations(const Signature& signature) const {
  return signature.outputs.empty() ? 0 : static_cast<double>(signature.outputs.front().count());
}

}  // namespace weft
