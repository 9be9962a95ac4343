#include <cfloat>

#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/nodes/normalize.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/translators.hpp"
#include "graph/nodes/precision.hpp"

namespace weft::onnx {
namespace {

Values translate_batch_norm(Node& node) {
  require(!node.flag("training_mode") && node.flag("is_test", node.opset() >= 7),
          "it is in training mode");
  require(node.flag("spatial", true), "spatial is 0; expected statistics per channel");
  node.ignore("momentum");
  return {batch_norm(node.input(0), node.input(1), node.input(2), node.input(3), node.input(4),
                     {node.real("epsilon", 1e-5F)})};
}

Dims axes_from(std::int64_t axis, const Value& x) {
  Dims axes;
  for (int next = resolve_axis(axis, x.shape().rank()); next < x.shape().rank(); ++next)
    axes.push_back(next);
  return axes;
}

Value mean_square(const Value& x, const Dims& axes) {
  const Value sum = reduce_sum_squares(x, axes, {.keep_dims = true});
  return sum * (static_cast<float>(sum.info().count()) / static_cast<float>(x.info().count()));
}

Value like_input(Node& node, const Value& result) {
  return cast(result, node.input(0).info().type);
}

float epsilon_of(Node& node) {
  node.ignore("stash_type");  // It asks for float32 at most.
  return node.real("epsilon", 1e-5F);
}

// `norm` takes a scale and a bias in the shape of a slice. Those that broadcast otherwise follow
// it.
Value scaled_and_shifted(
    Node& node, std::int64_t axis,
    const std::function<Value(const Value&, const Value&, const Value&)>& norm) {
  const Value& x = node.input(0);
  const Value& scale = node.input(1);
  const Value bias = node.optional_input(2);
  const Shape slice = x.shape().slice(resolve_axis(axis, x.shape().rank()), x.shape().rank());
  if (scale.shape() == slice && (!bias || bias.shape() == slice)) return norm(x, scale, bias);
  const Value scaled = norm(widened(x), {}, {}) * widened(scale);
  return like_input(node, bias ? scaled + widened(bias) : scaled);
}

Values translate_layer_norm(Node& node) {
  const LayerNormOptions options{node.integer("axis", -1), epsilon_of(node)};
  const Value y = scaled_and_shifted(node, options.axis, [&](auto& x, auto& scale, auto& bias) {
    return layer_norm(x, scale, bias, options);
  });
  if (!node.wants_output(1) && !node.wants_output(2)) return {y};
  const Value x = widened(node.input(0));
  const Dims axes = axes_from(options.axis, x);
  const Value mean = reduce_mean(x, axes, {.keep_dims = true});
  return {y, mean, 1.0F / sqrt(mean_square(x - mean, axes) + options.epsilon)};
}

// The result has the scale's type.
Values translate_rms_norm(Node& node) {
  const LayerNormOptions options{node.integer("axis", -1), epsilon_of(node)};
  const Value y = scaled_and_shifted(node, options.axis, [&](auto& x, auto& scale, auto& /*bias*/) {
    return rms_norm(x, scale, options);
  });
  return {cast(y, node.input(1).info().type)};
}

Values translate_instance_norm(Node& node) {
  return {instance_norm(node.input(0), node.input(1), node.input(2), epsilon_of(node))};
}

// Before opset 21, scale and bias had one value per group.
Values translate_group_norm(Node& node) {
  const Value& x = node.input(0);
  const auto groups = node.required<std::int64_t>("num_groups");
  require_rank(x.info(), "the input", 2, kMaxRank);
  require(groups > 0, "num_groups is {}; expected a positive number", groups);
  const auto per_channel = [&](const Value& given) {
    if (node.opset() >= 21) return given;
    return reshape(expand(reshape(given, {groups, 1}), {x.shape()[1] / groups}), {-1});
  };
  return {group_norm(x, groups, per_channel(node.input(1)), per_channel(node.input(2)),
                     epsilon_of(node))};
}

Values translate_mean_variance_norm(Node& node) {
  const Value x = widened(node.input(0));
  const Dims axes(node.attribute<Integers>("axes").value_or(Integers{0, 2, 3}));
  const Value centred = x - reduce_mean(x, axes, {.keep_dims = true});
  return {like_input(node, centred / (sqrt(mean_square(centred, axes)) + 1e-9F))};
}

// A vector of zeros stays one.
Values translate_lp_norm(Node& node) {
  const std::int64_t axis = node.integer("axis", -1);
  const std::int64_t p = node.integer("p", 2);
  require(p == 1 || p == 2, "p is {}; expected 1 or 2", p);
  if (p == 2) return {l2_normalize(node.input(0), axis, FLT_MIN)};
  const Value x = widened(node.input(0));
  return {like_input(node, x / maximum(reduce_sum(abs(x), {axis}, {.keep_dims = true}), FLT_MIN))};
}

Values translate_lrn(Node& node) {
  return {lrn(node.input(0), {node.required<std::int64_t>("size"), node.real("alpha", 1e-4F),
                              node.real("beta", 0.75F), node.real("bias", 1)})};
}

// Before opset 13 it ran over all axes from `axis` on.
Translator softmax_translator(Value (*function)(const Value&, std::int64_t)) {
  return {[function](Node& node) -> Values {
    const Value& x = node.input(0);
    if (node.opset() >= 13) return {function(x, node.integer("axis", -1))};
    const std::int64_t axis = node.integer("axis", 1);
    if (axis == -1 || axis == x.shape().rank() - 1) return {function(x, -1)};
    return {reshape(function(flatten(x, axis), -1), x.shape())};
  }};
}

}  // namespace

Translators normalization_translators() {
  return {
      {"BatchNormalization", for_any_shapes({translate_batch_norm})},
      {"GroupNormalization", {translate_group_norm}},
      {"InstanceNormalization", {translate_instance_norm}},
      {"LayerNormalization", {translate_layer_norm}},
      {"LpNormalization", {translate_lp_norm}},
      {"MeanVarianceNormalization", {translate_mean_variance_norm}},
      {"RMSNormalization", {translate_rms_norm}},
      {"LRN", {translate_lrn}},
      {"LogSoftmax", softmax_translator(log_softmax)},
      {"Softmax", softmax_translator(softmax)},
  };
}

}  // namespace weft::onnx
