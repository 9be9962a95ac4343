#include <weft/nodes/indexing.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(CumulativeSum);
WEFT_OPERATOR_NODE(Expand);
WEFT_OPERATOR_NODE(Gather);
WEFT_OPERATOR_NODE(GatherElements);
WEFT_OPERATOR_NODE(GatherNd);
WEFT_OPERATOR_NODE(Repeat);
WEFT_OPERATOR_NODE(ScatterElements);
WEFT_OPERATOR_NODE(ScatterNd);

Value gather(const Value& x, const Value& indices, std::int64_t axis) {
  return add_operator(Gather{axis}, {x, indices});
}

Value gather_elements(const Value& x, const Value& indices, std::int64_t axis) {
  return add_operator(GatherElements{axis}, {x, indices});
}

Value gather_nd(const Value& x, const Value& indices, std::int64_t batch_axes) {
  return add_operator(GatherNd{batch_axes}, {x, indices});
}

Value scatter_elements(const Value& x, const Value& indices, const Value& updates,
                       const ScatterElements& options) {
  return add_operator(options, {x, indices, updates});
}

Value scatter_nd(const Value& x, const Value& indices, const Value& updates, Update update) {
  return add_operator(ScatterNd{update}, {x, indices, updates});
}

Value cumulative_sum(const Value& x, const CumulativeSum& options) {
  return add_operator(options, {x});
}

Value expand(const Value& x, const Shape& shape) { return add_operator(Expand{shape}, {x}); }

Value tile(const Value& x, const Dims& copies) { return add_operator(Repeat{copies}, {x}); }

}  // namespace weft
