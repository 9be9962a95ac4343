// The normalisations by a tensor's own statistics.
#include <weft/layer.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/normalize.hpp>
#include <weft/nodes/typed.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(Normalize);

namespace {

using Values = std::vector<Value>;

// The parameters must have the shape `given`, and broadcast to `x` in the shape `placed`.
Value add_norm(const Normalize& op, const Value& x, Value scale, const Value& bias,
               const Shape& given, const Shape& placed) {
  if (bias && !scale) scale = Tensor(given, std::vector<float>(given.product(), 1));
  Values inputs{x};
  for (const Value& parameter : {scale, bias}) {
    if (!parameter) continue;
    require_float(parameter.info(), "a norm's scale or bias");
    require_shape(parameter.info(), "a norm's scale or bias", given);
    const Value wide = cast(parameter, DataType::F32);
    inputs.push_back(placed == given ? wide : reshape(wide, placed));
  }
  return add_operator(op, inputs);
}

Value over_last_axes(Norm norm, const Value& x, const Value& scale, const Value& bias,
                     const LayerNormOptions& options) {
  const Shape shape = x.shape();
  const Shape slice = shape.slice(resolve_axis(options.axis, shape.rank()), shape.rank());
  return add_norm({norm, options.axis, -1, options.epsilon}, x, scale, bias, slice, slice);
}

}  // namespace

Value layer_norm(const Value& x, const Value& scale, const Value& bias,
                 const LayerNormOptions& options) {
  return over_last_axes(Norm::STANDARD, x, scale, bias, options);
}

Value rms_norm(const Value& x, const Value& scale, const LayerNormOptions& options) {
  return over_last_axes(Norm::RMS, x, scale, {}, options);
}

Value instance_norm(const Value& x, const Value& scale, const Value& bias, float epsilon) {
  require_rank(x.info(), "instance_norm: the input", 3, kMaxRank);
  Shape per_channel = Dims::filled(x.shape().rank() - 1, 1);
  per_channel[0] = x.shape()[1];
  return add_norm({Norm::STANDARD, 2, -1, epsilon}, x, scale, bias, {per_channel[0]}, per_channel);
}

Value group_norm(const Value& x, std::int64_t groups, const Value& scale, const Value& bias,
                 float epsilon) {
  require_rank(x.info(), "group_norm: the input", 2, kMaxRank);
  const auto build = [groups, epsilon](const Values& in) -> Values {
    const Shape shape = in[0].shape();
    require(groups > 0 && shape[1] % groups == 0,
            "group_norm: groups is {}; expected a divisor of the {} channels", groups, shape[1]);
    const std::int64_t size = shape[1] / groups;
    const Value grouped =
        reshape(in[0], {shape[0], groups, size, shape.slice(2, shape.rank()).product()});
    const Normalize op{Norm::STANDARD, 2, 3, epsilon};
    return {reshape(add_norm(op, grouped, in[1], in[2], {shape[1]}, {groups, size, 1}), shape)};
  };
  return add_layer({.build = build, .type = "group_norm"}, {x, scale, bias}).front();
}

Value l2_normalize(const Value& x, std::int64_t axis, float epsilon) {
  return add_operator(Normalize{Norm::L2, axis, axis, epsilon}, {x});
}

}  // namespace weft
