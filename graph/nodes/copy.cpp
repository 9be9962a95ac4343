#include <weft/nodes/copy.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(Concat);
WEFT_OPERATOR_NODE(Copy);
WEFT_OPERATOR_NODE(Flatten);
WEFT_OPERATOR_NODE(Reshape);
WEFT_OPERATOR_NODE(Transpose);

Value reshape(const Value& x, const Shape& shape) { return add_operator(Reshape{shape}, {x}); }

Value flatten(const Value& x, std::int64_t axis) { return add_operator(Flatten{axis}, {x}); }

Value transpose(const Value& x, const Dims& order) { return add_operator(Transpose{order}, {x}); }

Value concat(const std::vector<Value>& parts, std::int64_t axis) {
  return add_operator(Concat{axis}, parts);
}

}  // namespace weft
