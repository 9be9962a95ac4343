#include "kernels_cl/dense/product.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "compute/dense/conv.hpp"
#include "compute/dense/epilogue.hpp"
#include "compute/footprint.hpp"
#include "compute/shape_rules.hpp"

namespace weft::opencl::dense {
namespace {

// An axis of one element has no meaningful stride.
Strides strides_of(const TensorInfo& tensor) { return broadcast_strides(tensor, tensor.shape); }

// The axis of the output, with its strides in the output and the residual.
Axis output_axis(const Epilogue& epilogue, const Signature& signature, int axis) {
  const TensorInfo& y = signature.outputs[0];
  Axis result{Divisor(y.shape[axis])};
  result.y = strides_of(y)[axis];
  if (epilogue.residual) result.residual = strides_of(signature.inputs.back())[axis];
  return result;
}

void add_matrix_axis(Product& product, const Axis& axis) {
  if (axis.extent.value == 1) return;
  product.matrix_axes.at(product.matrix_rank++) = axis;
  product.matrices *= axis.extent.value;
}

void add_axis(TensorInfo& view, std::int64_t extent, std::int64_t stride) {
  view.shape.push_back(extent);
  view.strides.push_back(stride);
}

// Fills in what follows from the axes and the epilogue.
Problem completed(Problem problem, const Epilogue& epilogue, const Signature& signature) {
  Product& product = problem.product;
  for (const Axis& axis : product.row_axes) product.rows *= axis.extent.value;
  if (signature.outputs[0].count() == 0) product.matrices = 0;
  product.columns = problem.weights.shape[-1];
  for (const Axis& axis : product.row_axes) product.pixel_alignment |= axis.x;
  for (const WindowAxis& axis : product.window) product.pixel_alignment |= axis.x;
  product.has_bias = has_bias(epilogue, signature.inputs.size());
  product.has_residual = epilogue.residual;

  const std::optional<Bounds> clamp = as_clamp(epilogue.activation);
  product.low = clamp ? clamp->low : -INFINITY;
  product.high = clamp ? clamp->high : INFINITY;
  if (!clamp) problem.activation = epilogue.activation;
  problem.type = signature.inputs[0].type;
  if (product.has_bias) problem.bias_type = signature.inputs[2].type;
  problem.result_type = signature.outputs[0].type;
  problem.may_use_halves = problem.type == DataType::F16 && signature.precision == Precision::F16;
  problem.weights.type = signature.inputs[1].type;
  problem.constant_weights = signature.inputs[1].packed;
  return problem;
}

void add_window(Product& product, const Conv& conv, const Signature& signature) {
  const TensorInfo& x = signature.inputs[0];
  const Window window = conv_window(conv, x.shape, signature.inputs[1].shape);
  for (int i = 0; i < window.rank(); ++i) {
    const int axis = -1 - i;
    product.row_axes.at(i) = output_axis(conv.epilogue, signature, axis);
    WindowAxis& moving = product.window.at(i);
    moving.taps = Divisor(window.size[axis]);
    moving.input = window.input[axis];
    moving.stride = window.stride[axis];
    moving.dilation = window.dilation[axis];
    moving.before = window.before[axis];
    moving.x = strides_of(x)[axis];
  }
  product.row_axes.back() = output_axis(conv.epilogue, signature, 0);
  product.row_axes.back().x = strides_of(x)[0];
}

}  // namespace

bool is_reachable(const TensorInfo& tensor) {
  return std::cmp_less_equal(footprint(tensor).size() / size_of(tensor.type), kMaxIndex);
}

Problem problem_of(const Conv& conv, const Signature& signature) {
  const TensorInfo& x = signature.inputs[0];
  const TensorInfo& weights = signature.inputs[1];
  const std::int64_t channels = weights.shape[1];
  const std::int64_t filters = weights.shape[0] / conv.groups;
  Problem problem;
  problem.sliding = signature.convolution == ConvolutionMethod::DIRECT;
  const std::int64_t matrices = problem.sliding ? 1 : conv.groups;

  add_axis(problem.weights, matrices, filters * weights.strides[0]);
  for (int axis = 2; axis < weights.rank(); ++axis) {
    add_axis(problem.weights, weights.shape[axis], weights.strides[axis]);
  }
  add_axis(problem.weights, channels, weights.strides[1]);
  add_axis(problem.weights, weights.shape[0] / matrices, weights.strides[0]);
  problem.step_axes = weights.rank() - 1;

  Product& product = problem.product;
  add_window(product, conv, signature);
  product.channels = Divisor(channels);
  product.filters_per_group = Divisor(filters);
  product.channel_stride = strides_of(x)[1];
  // Without an input there is only padding, and no pixel that a kernel could read in its place.
  product.depth = x.count() == 0 ? 0 : weights.shape.slice(1, weights.rank()).product();

  Axis group{Divisor(matrices)};
  group.x = channels * product.channel_stride;
  group.weights = 1;
  group.bias = group.residual = group.y = filters;
  add_matrix_axis(product, group);
  return completed(problem, conv.epilogue, signature);
}

Problem problem_of(const MatMul& matmul, const Signature& signature) {
  const TensorInfo& a = signature.inputs[0];
  const TensorInfo& b = signature.inputs[1];
  const Shape& output = signature.outputs[0].shape;
  Problem problem;
  problem.weights = b;
  problem.may_split_operands = signature.convolution == ConvolutionMethod::AUTOMATIC;
  if (matmul.transpose_b) {
    std::swap(problem.weights.shape[-1], problem.weights.shape[-2]);
    std::swap(problem.weights.strides[-1], problem.weights.strides[-2]);
  }

  Product& product = problem.product;
  product.channels = Divisor(a.shape[-1]);
  product.channel_stride = strides_of(a)[-1];
  product.depth = a.shape[-1];

  // Batch axes along which b repeats become more rows, so that they share its tiles. The rows
  // are numbered as they lie in y, and so are evenly spaced wherever it is dense.
  const Strides a_strides = broadcast_strides(a, output);
  const Strides b_strides = broadcast_strides({b.type, b.shape.slice(0, b.rank() - 2)},
                                              output.slice(0, output.rank() - 2));
  std::size_t row_rank = 0;
  const Dims order = signature.outputs[0].axis_order();
  for (const std::int64_t axis : std::views::reverse(order)) {
    if (axis == output.rank() - 1 || output[axis] == 1) continue;
    Axis next = output_axis(matmul.epilogue, signature, axis);
    next.x = a_strides[axis];
    next.weights = axis < b_strides.rank() ? b_strides[axis] : 0;
    if (next.weights == 0 && row_rank < product.row_axes.size()) {
      product.row_axes.at(row_rank++) = next;
    } else {
      add_matrix_axis(product, next);
    }
  }
  return completed(problem, matmul.epilogue, signature);
}

}  // namespace weft::opencl::dense
