#include <weft/nodes/copy.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(BatchToSpace);
WEFT_OPERATOR_NODE(Concat);
WEFT_OPERATOR_NODE(Copy);
WEFT_OPERATOR_NODE(Crop);
WEFT_OPERATOR_NODE(DepthToSpace);
WEFT_OPERATOR_NODE(Flatten);
WEFT_OPERATOR_NODE(Pad);
WEFT_OPERATOR_NODE(Reshape);
WEFT_OPERATOR_NODE(Slice);
WEFT_OPERATOR_NODE(SpaceToBatch);
WEFT_OPERATOR_NODE(SpaceToDepth);
WEFT_OPERATOR_NODE(Transpose);

Value reshape(const Value& x, const Shape& shape) { return add_operator(Reshape{shape}, {x}); }

Value flatten(const Value& x, std::int64_t axis) { return add_operator(Flatten{axis}, {x}); }

Value transpose(const Value& x, const Dims& order) { return add_operator(Transpose{order}, {x}); }

Value concat(const std::vector<Value>& parts, std::int64_t axis) {
  return add_operator(Concat{axis}, parts);
}

Value depth_to_space(const Value& x, std::int64_t block, BlockOrder order) {
  return add_operator(DepthToSpace{block, order}, {x});
}

Value space_to_depth(const Value& x, std::int64_t block, BlockOrder order) {
  return add_operator(SpaceToDepth{block, order}, {x});
}

Value batch_to_space(const Value& x, const BatchToSpace& options) {
  return add_operator(options, {x});
}

Value space_to_batch(const Value& x, const SpaceToBatch& options) {
  return add_operator(options, {x});
}

Value crop(const Value& x, const Crop& box) { return add_operator(box, {x}); }

Value slice(const Value& x, const Slice& ranges) { return add_operator(ranges, {x}); }

Value pad(const Value& x, const Pad& options) { return add_operator(options, {x}); }

}  // namespace weft
