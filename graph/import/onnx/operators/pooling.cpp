#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/pool.hpp>

#include "compute/pool/overlap_add.hpp"
#include "graph/import/onnx/operators/functions.hpp"
#include "graph/import/onnx/operators/windows.hpp"

namespace weft::onnx {
namespace {

Shape spatial_extents(const Shape& shape) { return shape.slice(2, shape.rank()); }

Dims kernel_shape(Node& node) { return Dims(node.required<Integers>("kernel_shape")); }

// `ceil_mode` also holds beside VALID, as in ONNX's shape inference and in ONNX Runtime, although
// the formula in the specification's text leaves it out there.
PoolOptions options_of(Node& node) {
  const WindowParameters window = window_of(node, kernel_shape(node));
  return {window.size, window.stride, window.padding, window.dilation, node.flag("ceil_mode")};
}

// The same positions, counted through each channel with its first axis fastest.
Value column_major(const Value& indices, const Shape& image) {
  const auto number = [](std::int64_t value) { return Value(Tensor({}, std::vector{value})); };
  Value result = indices - mod(indices, number(image.product()));
  for (int axis = 0; axis < image.rank(); ++axis) {
    const Value outer = indices / number(image.slice(axis + 1, image.rank()).product());
    result = result + mod(outer, number(image[axis])) * number(image.slice(0, axis).product());
  }
  return result;
}

Values translate_max_pool(Node& node) {
  const Value& x = node.input(0);
  const PoolOptions options = options_of(node);
  const bool by_columns = node.flag("storage_order");
  if (!node.wants_output(1)) return {max_pool(x, options)};
  const Value indices = max_pool_indices(x, options);
  return {max_pool(x, options),
          by_columns ? column_major(indices, spatial_extents(x.shape())) : indices};
}

Value average(Node& node) {
  PoolOptions options = options_of(node);
  options.count_padding = node.flag("count_include_pad");
  return average_pool(node.input(0), options);
}

Value norm(Node& node) {
  return lp_pool(node.input(0), static_cast<float>(node.integer("p", 2)), options_of(node));
}

// The indices refer to the smallest image that the pool could have come from. A given shape only
// extends that, as ONNX's own test has it.
Value unpool(Node& node) {
  const Value& x = node.input(0);
  require_rank(x.info(), "the input", 3, 5);
  const Window window = patch_window({kernel_shape(node), node.dims("strides"), node.dims("pads")},
                                     spatial_extents(x.shape()));
  Value image = max_unpool(x, node.input(1), window.input);
  if (!node.optional_input(2)) return image;
  const Shape shape(node.integers(2));
  require(shape.rank() == x.shape().rank() && shape.slice(0, 2) == x.shape().slice(0, 2),
          "output_shape is {}; expected the rank, batch and channels of {}", shape, x.shape());
  for (int axis = 0; axis < window.rank(); ++axis) {
    require(shape[axis + 2] >= window.input[axis], "output_shape is {}; expected at least {}",
            shape, image.shape());
  }
  return crop(image, {Dims::filled(shape.rank(), 0), shape});
}

}  // namespace

Translators pooling_translators() {
  return {
      {"AveragePool", single(average)},          {"GlobalAveragePool", unary(global_average_pool)},
      {"GlobalMaxPool", unary(global_max_pool)}, {"LpPool", single(norm)},
      {"MaxPool", {translate_max_pool}},         {"MaxUnpool", {single(unpool).translate, {2}}},
  };
}

}  // namespace weft::onnx
