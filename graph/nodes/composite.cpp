#include <weft/layer.hpp>
#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>

#include "compute/budget.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

}  // namespace

Value channel_shuffle(const Value& x, std::int64_t groups) {
  const auto build = [groups](const Values& in) -> Values {
    const Shape shape = in[0].shape();
    require(shape.rank() >= 2 && groups > 0 && shape[1] % groups == 0,
            "channel_shuffle: groups is {}; expected a divisor of the channels of {}", groups,
            shape);
    const std::int64_t pixels = shape.slice(2, shape.rank()).product();
    const Value grouped = reshape(in[0], {shape[0], groups, shape[1] / groups, pixels});
    return {reshape(transpose(grouped, {0, 2, 1, 3}), shape)};
  };
  return add_layer({.build = build, .type = "channel_shuffle"}, {x}).front();
}

Value reorg(const Value& x, std::int64_t stride) { return space_to_depth(x, stride); }

Value stack(const Values& parts, std::int64_t axis) {
  const auto build = [axis](Values in) -> Values {
    for (Value& part : in) {
      const Shape shape = part.shape();
      part = reshape(part, spliced(shape, resolve_axis(axis, shape.rank() + 1), 0, {1}));
    }
    return {concat(in, axis)};
  };
  return add_layer({.build = build, .type = "stack"}, parts).front();
}

Values unstack(const Value& x, std::int64_t axis) {
  const auto build = [axis](const Values& in) {
    const Shape shape = in[0].shape();
    const int along = resolve_axis(axis, shape.rank());
    require_room_for_nodes(2 * shape[along]);
    Values parts;
    for (std::int64_t i = 0; i < shape[along]; ++i) {
      const Value part = slice(in[0], {.start = {i}, .stop = {i + 1}, .axes = {along}});
      parts.push_back(reshape(part, spliced(shape, along, 1, {})));
    }
    return parts;
  };
  return add_layer({.build = build, .type = "unstack"}, {x});
}

Value reverse(const Value& x, const Dims& axes) {
  return slice(x, {.step = Dims::filled(axes.rank(), -1), .axes = axes});
}

Value normalize_planar_yuv(const Value& x, const Value& mean, const Value& deviation) {
  require_rank(x.info(), "normalize_planar_yuv: the input", 4, 4);
  require_shape(mean.info(), "normalize_planar_yuv: the mean", {x.shape()[1]});
  require_shape(deviation.info(), "normalize_planar_yuv: the deviation", {x.shape()[1]});
  return (x - reshape(mean, {-1, 1, 1})) / reshape(deviation, {-1, 1, 1});
}

}  // namespace weft
