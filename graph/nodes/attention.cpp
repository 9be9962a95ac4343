#include <cmath>
#include <numeric>

#include <weft/layer.hpp>
#include <weft/nodes/attention.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/normalize.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/nodes/precision.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

Value counting(std::int64_t first, const Shape& shape) {
  const Tensor counts(TensorInfo{DataType::I64, shape});
  const std::span<std::int64_t> values = counts.elements<std::int64_t>();
  std::iota(values.begin(), values.end(), first);
  return counts;
}

Value only_where(const Value& allowed, const Value& scores) {
  return where(allowed, scores, -INFINITY);
}

Value masked(Value scores, const Value& mask, const Value& key_counts,
             const AttentionOptions& options) {
  const Shape shape = scores.shape();
  if (mask) {
    require(broadcast_shapes(mask.shape(), shape) == shape,
            "attention: the mask has shape {}; expected one that broadcasts to {}", mask.shape(),
            shape);
    scores = mask.info().type == DataType::BOOL ? only_where(mask, scores)
                                                : scores + cast(mask, DataType::F32);
  }
  const Value keys = counting(0, {shape[3]});
  if (!key_counts) {
    return options.causal
               ? only_where(less_equal(keys, counting(options.past, {shape[2], 1})), scores)
               : scores;
  }
  require_shape(key_counts.info(), "attention: key_counts", {shape[0]});
  const Value counts = reshape(cast(key_counts, DataType::I64), {shape[0], 1, 1, 1});
  const Value seen = options.causal ? counts + counting(1 - shape[2], {shape[2], 1}) : counts;
  return only_where(less(keys, seen), scores);
}

// Query heads that share a head of `right` become more rows of one product.
Value grouped_product(const Value& left, const Value& right) {
  const Shape shape = left.shape();
  const std::int64_t heads = right.shape()[1];
  if (heads == shape[1]) return matmul(left, right);
  require(heads > 0 && shape[1] % heads == 0, "attention: {} query heads cannot share {} heads",
          shape[1], heads);
  const Value rows = reshape(left, {shape[0], heads, shape[1] / heads * shape[2], shape[3]});
  return reshape(matmul(rows, right), {shape[0], shape[1], shape[2], right.shape()[3]});
}

// The scale goes on whichever is smaller, the queries or their products.
Value scaled_products(const Value& queries, const Value& keys, std::optional<float> scale) {
  const std::int64_t depth = queries.shape()[3];
  const float factor = scale.value_or(1 / std::sqrt(static_cast<float>(depth)));
  const Value columns = transpose(keys, {0, 1, 3, 2});
  return depth < keys.shape()[2] ? grouped_product(queries * factor, columns)
                                 : grouped_product(queries, columns) * factor;
}

}  // namespace

AttentionSteps attention_steps(const Value& queries, const Value& keys, const Value& values,
                               const AttentionOptions& options) {
  enum { kQueries, kKeys, kValues, kMask, kKeyCounts };
  for (const Value& operand : {queries, keys, values}) {
    const char* const role = "attention: the queries, keys or values";
    require_type(operand.info(), role, {DataType::F32, DataType::F16, DataType::BF16});
    require_rank(operand.info(), role, 4, 4);
  }
  AttentionOptions plain = options;  // A layer may use only its arguments.
  plain.mask = plain.key_counts = {};
  const auto build = [plain](const Values& in) {
    const float cap = plain.soft_cap;
    const Value products = scaled_products(widened(in[kQueries]), widened(in[kKeys]), plain.scale);
    const Value capped = cap > 0 ? tanh(products / cap) * cap : products;
    const Value scores = masked(capped, in[kMask], in[kKeyCounts], plain);
    const Value weights = softmax(scores);
    Values steps{products, capped, scores, weights, grouped_product(weights, widened(in[kValues]))};
    if (in[kMask] || in[kKeyCounts]) {
      const Value sees_nothing = equal(reduce_max(scores, {3}, {.keep_dims = true}), -INFINITY);
      for (Value& step : std::span(steps).last(2)) step = where(sees_nothing, 0.0F, step);
    }
    for (Value& step : steps) step = cast(step, in[kQueries].info().type);
    return steps;
  };
  const Values steps = add_layer({.build = build, .type = "attention"},
                                 {queries, keys, values, options.mask, options.key_counts});
  return {steps[0], steps[1], steps[2], steps[3], steps[4]};
}

Value attention(const Value& queries, const Value& keys, const Value& values,
                const AttentionOptions& options) {
  return attention_steps(queries, keys, values, options).result;
}

}  // namespace weft
