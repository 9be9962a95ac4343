// Inputs: Q, K, V, a mask, the past keys and values, and each sequence's count of real keys.
#include <cmath>
#include <numeric>

#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/normalize.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/operators/precision.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

// [batch, heads, length, size], from that or from [batch, length, heads x size].
Value by_head(Node& node, std::size_t input, const std::string& heads) {
  const Value& x = node.input(input);
  require_rank(x.info(), message("input {}", input), 3, 4);
  node.ignore(heads);
  if (x.shape().rank() == 4) return x;
  const Shape split{x.shape()[0], x.shape()[1], node.required<std::int64_t>(heads), -1};
  return transpose(reshape(x, split), {0, 2, 1, 3});
}

Value after_past(const Value& past, const Value& x) { return past ? concat({past, x}, 2) : x; }

Value counting(std::int64_t first, const Shape& shape) {
  Integers values(shape.product());
  std::iota(values.begin(), values.end(), first);
  return Tensor(shape, values);
}

Value only_where(const Value& allowed, const Value& scores) {
  return where(allowed, scores, -INFINITY);
}

// Keys that the mask does not reach are masked.
Value with_mask(const Value& scores, const Value& mask) {
  require_rank(mask.info(), "the mask", 1, 4);
  const bool is_boolean = mask.info().type == DataType::BOOL;
  const std::int64_t missing = scores.shape()[-1] - mask.shape()[-1];
  const Value whole =
      missing <= 0
          ? mask
          : pad(mask, {.before = {0}, .after = {missing}, .value = is_boolean ? 0 : -INFINITY});
  return is_boolean ? only_where(whole, scores) : scores + as_type(whole, scores.info().type);
}

Value masked(Node& node, Value scores) {
  const Shape shape = scores.shape();
  const Value keys = counting(0, {shape[3]});
  if (node.optional_input(3)) scores = with_mask(scores, node.input(3));
  if (node.flag("is_causal")) {
    const std::int64_t past = node.optional_input(4) ? node.input(4).shape()[2] : 0;
    scores = only_where(less_equal(keys, counting(past, {shape[2], 1})), scores);
  }
  if (!node.optional_input(6)) return scores;
  return only_where(less(keys, reshape(node.input(6), {shape[0], 1, 1, 1})), scores);
}

// Query heads that share a head of `right` become more rows of one product.
Value grouped_product(const Value& left, const Value& right) {
  const Shape shape = left.shape();
  const std::int64_t heads = right.shape()[1];
  require(heads > 0 && shape[1] % heads == 0, "{} query heads cannot share {} key heads", shape[1],
          heads);
  const Value rows = reshape(left, {shape[0], heads, shape[1] / heads * shape[2], shape[3]});
  return reshape(matmul(rows, right), {shape[0], shape[1], shape[2], right.shape()[3]});
}

Values translate_attention(Node& node) {
  node.ignore("softmax_precision");  // It is float32 at least.
  const Value queries = by_head(node, 0, "q_num_heads");
  const Value keys = after_past(node.optional_input(4), by_head(node, 1, "kv_num_heads"));
  const Value values = after_past(node.optional_input(5), by_head(node, 2, "kv_num_heads"));
  const float scale = node.real("scale", 1 / std::sqrt(static_cast<float>(queries.shape()[3])));
  const float cap = node.real("softcap", 0);

  Values stages{grouped_product(widened(queries), transpose(widened(keys), {0, 1, 3, 2})) * scale};
  stages.push_back(cap > 0 ? tanh(stages.back() / cap) * cap : stages.back());
  stages.push_back(masked(node, stages.back()));
  stages.push_back(softmax(stages.back()));
  const std::int64_t shown = node.integer("qk_matmul_output_mode", 0);
  require(shown >= 0 && shown < std::ssize(stages), "qk_matmul_output_mode is {}; expected 0 to 3",
          shown);

  Value y = grouped_product(stages.back(), widened(values));
  if (node.input(0).shape().rank() == 3)
    y = reshape(transpose(y, {0, 2, 1, 3}), {y.shape()[0], y.shape()[2], -1});
  const DataType type = queries.info().type;
  return {as_type(y, type), keys, values, as_type(stages[shown], type)};
}

}  // namespace

Translators attention_translators() { return {{"Attention", {translate_attention}}}; }

}  // namespace weft::onnx
