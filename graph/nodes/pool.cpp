#include <weft/nodes/pool.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/message.hpp"
#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(OverlapAdd);
WEFT_OPERATOR_NODE(Pool);

namespace {

Dims spatial_axes(const Value& x) {
  const Shape shape = x.shape();
  require(shape.rank() > 2, "a global pool's input has shape {}; expected [N, C, spatial...]",
          shape);
  Dims axes;
  for (int axis = 2; axis < shape.rank(); ++axis) axes.push_back(axis);
  return axes;
}

}  // namespace

Value max_pool(const Value& x, const PoolOptions& options) {
  return add_operator(Pool{PoolKind::MAX, options}, {x});
}

Value average_pool(const Value& x, const PoolOptions& options) {
  return add_operator(Pool{PoolKind::AVERAGE, options}, {x});
}

Value l2_pool(const Value& x, const PoolOptions& options) {
  return add_operator(Pool{PoolKind::L2, options}, {x});
}

Value overlap_add(const Value& patches, const Value& bias, const OverlapAdd& options) {
  return add_operator(options, with_optional({patches}, bias));
}

Value global_average_pool(const Value& x) {
  return reduce_mean(x, spatial_axes(x), {.keep_dims = true});
}

Value global_max_pool(const Value& x) {
  return reduce_max(x, spatial_axes(x), {.keep_dims = true});
}

}  // namespace weft
