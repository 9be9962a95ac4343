// A transposed convolution is a plain one, with mirrored filters, over an input spread out with
// zeros.
#include <algorithm>

#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "compute/window.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

// From [C, M / groups, window...] to [M, C / groups, window...].
Value mirrored_filters(const Value& weights, std::int64_t groups) {
  Shape shape = weights.shape();
  require(groups > 0 && shape[0] % groups == 0, "group is {}; expected a divisor of {}", groups,
          shape[0]);
  const std::int64_t channels = shape[0] / groups;
  const Value grouped =
      reshape(weights, {groups, channels, shape[1], shape.slice(2, shape.rank()).product()});
  shape[0] = groups * shape[1];
  shape[1] = channels;
  return reshape(reverse(transpose(grouped, {0, 2, 1, 3}), {3}), shape);
}

// Follows each element along `axis` with `stride` - 1 zeros.
Value spread(const Value& x, int axis, std::int64_t stride) {
  if (stride == 1) return x;
  Shape shape = x.shape();
  Pad zeros{Dims::filled(shape.rank() - axis, 0), Dims::filled(shape.rank() - axis, 0)};
  zeros.after[0] = stride - 1;
  shape[axis] *= stride;
  return reshape(pad(stack({x}, axis + 1), zeros), shape);
}

Dims per_axis(Node& node, const std::string& name, int count) {
  const Dims values = node.dims(name);
  const auto in_range = [](std::int64_t value) { return value >= 0 && value < 1 << 30; };
  require((values.empty() || values.rank() == count) && std::ranges::all_of(values, in_range),
          "{} is {}; expected {} sizes", name, values, count);
  return values.empty() ? Dims::filled(count, 0) : values;
}

Values translate_conv_transpose(Node& node) {
  Value x = node.input(0);
  const TensorInfo weights = node.input(1).info();
  require_rank(weights, "the weights", 3, 5);
  node.ignore("kernel_shape");  // The weights have it.
  const int rank = weights.rank() - 2;
  // Only the parameters matter here, so the padding is such that any window fits.
  const Window window =
      resolve_window(x.shape(), {weights.shape.slice(2, rank + 2), node.dims("strides"),
                                 Dims::filled(rank, 1 << 30), node.dims("dilations")});
  enum { kSameUpper = 2 };
  const int mode = node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
  const Dims pads = per_axis(node, "pads", 2 * rank);
  const Dims extra = per_axis(node, "output_padding", rank);
  const Dims wanted = per_axis(node, "output_shape", rank);

  Pad border;
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t spread_extent = window.input[axis] * window.stride[axis];
    const std::int64_t margin = (window.size[axis] - 1) * window.dilation[axis];
    const std::int64_t full = spread_extent - window.stride[axis] + margin + 1 + extra[axis];
    std::int64_t cut = pads[axis];
    std::int64_t extent = full - cut - pads[rank + axis];
    if (wanted[axis] > 0 || mode >= kSameUpper) {
      extent = wanted[axis] > 0 ? wanted[axis] : spread_extent;
      cut = (std::max<std::int64_t>(full - extent, 0) + (mode == kSameUpper ? 0 : 1)) / 2;
    }
    x = spread(x, 2 + axis, window.stride[axis]);
    border.before.push_back(margin - cut);
    border.after.push_back(extent + cut - spread_extent);
  }
  const std::int64_t groups = node.integer("group", 1);
  return {conv(pad(x, border), mirrored_filters(node.input(1), groups), node.optional_input(2),
               {.dilation = window.dilation, .groups = groups})};
}

}  // namespace

Translators conv_transpose_translators() { return {{"ConvTranspose", {translate_conv_transpose}}}; }

}  // namespace weft::onnx
