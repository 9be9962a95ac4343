#include <ostream>

#include <weft/node.hpp>

namespace weft {

void INode::print_info(std::ostream& stream) const {
  const Description description = describe();
  const std::string text = description.type + '(' + description.parameters + ')';
  stream.write(text.data(), std::ssize(text));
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
