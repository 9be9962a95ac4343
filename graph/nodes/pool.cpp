#include <weft/nodes/pool.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(Pool);

Value max_pool(const Value& x, const PoolOptions& options) {
  return add_operator(Pool{PoolKind::MAX, options}, {x});
}

Value average_pool(const Value& x, const PoolOptions& options) {
  return add_operator(Pool{PoolKind::AVERAGE, options}, {x});
}

Value l2_pool(const Value& x, const PoolOptions& options) {
  return add_operator(Pool{PoolKind::L2, options}, {x});
}

Value global_average_pool(const Value& x) {
  return average_pool(x, {x.shape().slice(std::min(2, x.shape().rank()), x.shape().rank())});
}

Value global_max_pool(const Value& x) {
  return max_pool(x, {x.shape().slice(std::min(2, x.shape().rank()), x.shape().rank())});
}

}  // namespace weft
