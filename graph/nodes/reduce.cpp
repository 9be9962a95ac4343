#include <weft/nodes/reduce.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(Reduce);

namespace {

Value add(Reduction kind, const Value& x, const Dims& axes, const ReduceOptions& options) {
  return add_operator(Reduce{.kind = kind,
                             .axes = axes,
                             .keep_dims = options.keep_dims,
                             .output_quantization = options.output_quantization},
                      {x});
}

Value add(Reduction kind, const Value& x, const Dims& axes, const IndexOptions& options) {
  return add_operator(Reduce{kind, axes, options.keep_dims, options.index_type}, {x});
}

}  // namespace

Value reduce_sum(const Value& x, const Dims& axes, const ReduceOptions& options) {
  return add(Reduction::SUM, x, axes, options);
}

Value reduce_mean(const Value& x, const Dims& axes, const ReduceOptions& options) {
  return add(Reduction::MEAN, x, axes, options);
}

Value reduce_product(const Value& x, const Dims& axes, const ReduceOptions& options) {
  return add(Reduction::PRODUCT, x, axes, options);
}

Value reduce_sum_squares(const Value& x, const Dims& axes, const ReduceOptions& options) {
  return add(Reduction::SUM_SQUARES, x, axes, options);
}

Value reduce_min(const Value& x, const Dims& axes, const ReduceOptions& options) {
  return add(Reduction::MIN, x, axes, options);
}

Value reduce_max(const Value& x, const Dims& axes, const ReduceOptions& options) {
  return add(Reduction::MAX, x, axes, options);
}

Value argmax(const Value& x, const Dims& axes, const IndexOptions& options) {
  return add(Reduction::ARGMAX, x, axes, options);
}

Value argmin(const Value& x, const Dims& axes, const IndexOptions& options) {
  return add(Reduction::ARGMIN, x, axes, options);
}

}  // namespace weft
