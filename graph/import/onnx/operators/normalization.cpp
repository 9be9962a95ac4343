#include <cfloat>

#include <weft/nodes/copy.hpp>
#include <weft/nodes/normalize.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/operators/precision.hpp"
#include "graph/import/onnx/translators.hpp"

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

struct Standardized {
  Value result;
  Value mean;
  Value inverse_deviation;
};

Standardized standardize(Node& node, const Value& x, std::int64_t first_axis) {
  node.ignore("stash_type");  // It asks for float32 at most.
  const Dims axes = axes_from(first_axis, x);
  const Value mean = reduce_mean(x, axes, {.keep_dims = true});
  const Value centred = x - mean;
  const Value inverse = 1.0F / sqrt(mean_square(centred, axes) + node.real("epsilon", 1e-5F));
  return {centred * inverse, mean, inverse};
}

// Applies inputs 1 and 2, a scale and an optional bias, in the shape `shape` if one is given.
Value scaled_and_shifted(Node& node, const Value& x, const std::optional<Shape>& shape = {}) {
  const auto parameter = [&](const Value& value) {
    return widened(shape ? reshape(value, *shape) : value);
  };
  const Value scaled = x * parameter(node.input(1));
  return node.optional_input(2) ? scaled + parameter(node.input(2)) : scaled;
}

Value like_input(Node& node, const Value& result) {
  return as_type(result, node.input(0).info().type);
}

// [C, 1, ...], to broadcast over axis 1.
Shape per_channel(const Value& x) {
  require_rank(x.info(), "the input", 2, kMaxRank);
  Shape shape = Dims::filled(x.shape().rank() - 1, 1);
  shape[0] = x.shape()[1];
  return shape;
}

Values translate_layer_norm(Node& node) {
  const auto [x, mean, inverse] =
      standardize(node, widened(node.input(0)), node.integer("axis", -1));
  return {like_input(node, scaled_and_shifted(node, x)), mean, inverse};
}

Values translate_instance_norm(Node& node) {
  const Value x = standardize(node, widened(node.input(0)), 2).result;
  return {like_input(node, scaled_and_shifted(node, x, per_channel(x)))};
}

// Before opset 21, scale and bias had one value per group.
Values translate_group_norm(Node& node) {
  const Value x = widened(node.input(0));
  const Shape channels = per_channel(x);
  const auto groups = node.required<std::int64_t>("num_groups");
  require(groups > 0 && channels[0] % groups == 0, "num_groups is {}; expected a divisor of {}",
          groups, channels[0]);
  const std::int64_t pixels = x.shape().slice(2, x.shape().rank()).product();
  const Value grouped =
      standardize(node, reshape(x, {x.shape()[0], groups, channels[0] / groups, pixels}), 2).result;
  const Value y = scaled_and_shifted(node, grouped, Shape{groups, node.opset() < 21 ? 1 : -1, 1});
  return {like_input(node, reshape(y, x.shape()))};
}

Values translate_rms_norm(Node& node) {
  node.ignore("stash_type");
  const Value x = widened(node.input(0));
  const Value deviation =
      sqrt(mean_square(x, axes_from(node.integer("axis", -1), x)) + node.real("epsilon", 1e-5F));
  return {as_type(scaled_and_shifted(node, x / deviation), node.input(1).info().type)};
}

Values translate_mean_variance_norm(Node& node) {
  const Value x = widened(node.input(0));
  const Dims axes(node.attribute<Integers>("axes").value_or(Integers{0, 2, 3}));
  const Value centred = x - reduce_mean(x, axes, {.keep_dims = true});
  return {like_input(node, centred / (sqrt(mean_square(centred, axes)) + 1e-9F))};
}

// A vector of zeros stays one.
Values translate_lp_norm(Node& node) {
  const Value x = widened(node.input(0));
  const Dims axes{node.integer("axis", -1)};
  const std::int64_t p = node.integer("p", 2);
  require(p == 1 || p == 2, "p is {}; expected 1 or 2", p);
  const Value norm = p == 1 ? reduce_sum(abs(x), axes, {.keep_dims = true})
                            : sqrt(reduce_sum_squares(x, axes, {.keep_dims = true}));
  return {like_input(node, x / maximum(norm, FLT_MIN))};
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
      {"BatchNormalization", {translate_batch_norm}},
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
