// Integer products through the float32 engines. Their sums are exact below 2^24, so a deeper
// reduction is cut into parts, which are added as integers.
#include <algorithm>

#include <weft/layer.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/indexing.hpp>

#include "compute/arithmetic.hpp"
#include "compute/dense/conv.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/nodes/exact_product.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

// Less its zero point, an operand is at most 255 in magnitude.
constexpr std::int64_t kExactDepth = (1 << 24) / (255 * 255);

Value exact_sums(std::unique_ptr<INode> product, const Values& operands, bool depthwise = false) {
  const auto method = depthwise ? ConvolutionMethod::DIRECT : ConvolutionMethod::GEMM;
  return cast(
      add_node(std::make_unique<ExactProduct>(std::move(product), method), operands).front(),
      DataType::I32);
}

Value centred(const Value& codes, const Value& zero_point) {
  require_type(codes.info(), "an operand of an integer product", {DataType::I8, DataType::U8});
  if (!zero_point) return cast(codes, DataType::F32);
  require_type(zero_point.info(), "a zero point", {codes.info().type});
  require(broadcast_shapes(zero_point.shape(), codes.shape()) == codes.shape(),
          "a zero point has shape {}; expected one that broadcasts to {}", zero_point.shape(),
          codes.shape());
  return dequantize(codes, 1.0F, cast(zero_point, DataType::I32));
}

// The sum of `term` over nearly equal parts of `extent` indices, each of `most` or fewer.
Value sum_of_parts(std::int64_t extent, std::int64_t most,
                   const std::function<Value(Range)>& term) {
  const std::int64_t parts = std::max<std::int64_t>(ceil_div(extent, most), 1);
  Value sum = term(piece_of(extent, parts, 0));
  for (std::int64_t part = 1; part < parts; ++part) sum = sum + term(piece_of(extent, parts, part));
  return sum;
}

Value part_of(const Value& x, std::int64_t axis, Range range) {
  if (range.size() == x.shape()[axis]) return x;
  return slice(x, {.start = {range.begin}, .stop = {range.end}, .axes = {axis}});
}

// The same channels of each group.
Value channels_of(const Value& x, std::int64_t groups, Range range) {
  const std::int64_t per_group = x.shape()[1] / groups;
  if (groups == 1 || range.size() == per_group) {
    return part_of(x, 1, {range.begin, (groups - 1) * per_group + range.end});
  }
  std::vector<std::int64_t> indices(groups * range.size());
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    indices[i] = i / range.size() * per_group + range.begin + i % range.size();
  }
  return gather(x, Tensor({std::ssize(indices)}, indices), 1);
}

// Cuts the weights' axes from `axis` on as far as it must. Cutting a window needs `x` padded.
Value conv_in_parts(const Value& x, const Value& weights, const Conv& options, int axis) {
  const Shape shape = weights.shape();
  if (shape.slice(1, shape.rank()).product() <= kExactDepth) {
    return exact_sums(make_node(options), {x, weights}, shape[1] == 1 && options.groups > 1);
  }
  const std::int64_t inside = shape.slice(axis + 1, shape.rank()).product();
  return sum_of_parts(
      shape[axis], std::max<std::int64_t>(kExactDepth / inside, 1), [&](Range taps) {
        const std::int64_t step = axis == 1 ? 0 : options.dilation[axis - 2];
        const Range read{taps.begin * step, x.shape()[axis] - (shape[axis] - taps.end) * step};
        const Value part =
            axis == 1 ? channels_of(x, options.groups, taps) : part_of(x, axis, read);
        return conv_in_parts(part, part_of(weights, axis, taps), options, axis + 1);
      });
}

}  // namespace

Value conv_integer(const Value& x, const Value& weights, const ZeroPoints& zero_points,
                   const Conv& options) {
  require(!options.epilogue.residual && options.epilogue.activation.steps.empty(),
          "conv_integer: the options have an epilogue; expected none");
  const auto build = [options](const Values& in) -> Values {
    infer(options, std::vector<Operand>{in[0].info(), in[1].info()});
    const Window window = conv_window(options, in[0].shape(), in[1].shape());
    if (window.size.product() <= kExactDepth) return {conv_in_parts(in[0], in[1], options, 1)};
    const Conv unpadded{window.stride, {}, window.dilation, options.groups};
    return {conv_in_parts(pad(in[0], {window.before, window.after}), in[1], unpadded, 1)};
  };
  return add_layer({.build = build, .type = "conv_integer"},
                   {centred(x, zero_points.left), centred(weights, zero_points.right)})
      .front();
}

Value matmul_integer(const Value& a, const Value& b, const ZeroPoints& zero_points) {
  const auto build = [](const Values& in) -> Values {
    infer(MatMul{}, std::vector<Operand>{in[0].info(), in[1].info()});
    return {sum_of_parts(in[0].shape()[-1], kExactDepth, [&](Range range) {
      return exact_sums(make_node(MatMul{}),
                        {part_of(in[0], -1, range), part_of(in[1], -2, range)});
    })};
  };
  return add_layer({.build = build, .type = "matmul_integer"},
                   {centred(a, zero_points.left), centred(b, zero_points.right)})
      .front();
}

}  // namespace weft
