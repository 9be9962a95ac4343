// Inputs: Q, K, V, a mask, the past keys and values, and each sequence's count of real keys.
#include <cmath>

#include <weft/nodes/attention.hpp>
#include <weft/nodes/copy.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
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

// Keys that the mask does not reach are masked.
Value over_all_keys(const Value& mask, std::int64_t keys) {
  if (!mask) return mask;
  require_rank(mask.info(), "the mask", 1, 4);
  const std::int64_t missing = keys - mask.shape()[-1];
  const double closed = mask.info().type == DataType::BOOL ? 0 : -INFINITY;
  return missing <= 0 ? mask : pad(mask, {.before = {0}, .after = {missing}, .value = closed});
}

Values translate_attention(Node& node) {
  node.ignore("softmax_precision");  // It is float32 at least.
  const Value queries = by_head(node, 0, "q_num_heads");
  const Value new_keys = by_head(node, 1, "kv_num_heads");
  const Value keys = after_past(node.optional_input(4), new_keys);
  const Value values = after_past(node.optional_input(5), by_head(node, 2, "kv_num_heads"));
  const AttentionSteps steps =
      attention_steps(queries, keys, values,
                      {.mask = over_all_keys(node.optional_input(3), keys.shape()[2]),
                       .scale = node.attribute<float>("scale"),
                       .soft_cap = node.real("softcap", 0),
                       .causal = node.flag("is_causal"),
                       .past = keys.shape()[2] - new_keys.shape()[2],
                       .key_counts = node.optional_input(6)});
  const Values shown{steps.products, steps.capped, steps.masked, steps.weights};
  const std::int64_t mode = node.integer("qk_matmul_output_mode", 0);
  require(mode >= 0 && mode < std::ssize(shown), "qk_matmul_output_mode is {}; expected 0 to 3",
          mode);

  Value y = steps.result;
  if (node.input(0).shape().rank() == 3) {
    const Shape shape = y.shape();
    y = reshape(transpose(y, {0, 2, 1, 3}), {shape[0], shape[2], shape[1] * shape[3]});
  }
  return {y, keys, values, shown[mode]};
}

}  // namespace

Translators attention_translators() { return {{"Attention", {translate_attention}}}; }

}  // namespace weft::onnx
