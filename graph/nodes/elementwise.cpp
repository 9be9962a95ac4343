#include <weft/nodes/elementwise.hpp>
#include <weft/operators/elementwise.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(Elementwise);

namespace {

bool is_number(const Value& value) {
  const Tensor* constant = value.constant();
  return constant != nullptr && constant->info.rank() == 0 && constant->info.type == DataType::F32;
}

// A plain number becomes a step of the chain: it suits any float type, and needs no tensor.
[[maybe_unused]] Value add_binary(ElementOp op, const Value& x, const Value& y) {
  if (!is_number(x) && !is_number(y)) return add_operator(Elementwise::of(op), {x, y});
  const bool number_last = is_number(y);
  const float number = (number_last ? y : x).constant()->elements<const float>()[0];
  const Elementwise chain{1,
                          {{.op = ElementOp::CONSTANT, .alpha = number},
                           {op, number_last ? 0 : 1, number_last ? 1 : 0}}};
  return add_operator(chain, {number_last ? x : y});
}

}  // namespace
}  // namespace weft
