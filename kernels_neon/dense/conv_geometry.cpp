#include "kernels_neon/dense/conv_geometry.hpp"

#include "compute/dense/conv.hpp"

namespace weft::cpu {
namespace {

// The stride from pixel to pixel through all images, if there is one.
std::optional<std::int64_t> pixel_stride(const TensorInfo& tensor) {
  Dims axes{0};
  for (int axis = 2; axis < tensor.rank(); ++axis) axes.push_back(axis);
  return flat_stride(tensor, axes);
}

bool has_adjacent(const TensorInfo& tensor, int axis) { return flat_stride(tensor, {axis}) == 1; }

}  // namespace

bool ConvGeometry::is_padded() const {
  for (int axis = 0; axis < window.rank(); ++axis) {
    const std::int64_t last = window.source(axis, window.output[axis] - 1, window.size[axis] - 1);
    if (window.before[axis] > 0 || last >= window.input[axis]) return true;
  }
  return false;
}

bool ConvGeometry::is_pointwise() const {
  return taps() == 1 && window.stride == Dims{1, 1, 1} && !is_padded() &&
         window.input == window.output;
}

std::int64_t want_matrix_of_pixels(TensorInfo& tensor) {
  if (!has_adjacent(tensor, 1) || !pixel_stride(tensor)) tensor = tensor.channels_last();
  return pixel_stride(tensor).value_or(0);
}

void settle_layouts(bool has_residual, bool reads_planes, Signature& signature) {
  Operand& x = signature.inputs[0];
  Operand& weights = signature.inputs[1];
  const bool planar = reads_planes && !has_adjacent(x, 1) && has_adjacent(x, -1) &&
                      x.shape[1] <= kMostPlanarChannels;
  if (!planar && !has_adjacent(x, 1)) x.lay_out_as(x.channels_last());
  if (planar || !weights.same_layout(weights.channels_last()))
    weights.lay_out_as(weights.row_major());
  want_matrix_of_pixels(signature.outputs[0]);
  if (has_residual) want_matrix_of_pixels(signature.inputs.back());
}

ConvGeometry geometry_of(const Conv& conv, const Signature& signature) {
  const Operand& x = signature.inputs[0];
  const Operand& weights = signature.inputs[1];
  Strides strides = Dims::filled(5 - x.rank(), 0);
  for (int axis = 2; axis < x.rank(); ++axis) strides.push_back(x.strides[axis]);
  return {.window = conv_window(conv, x.shape, weights.shape).with_rank(3),
          .images = x.shape[0],
          .groups = conv.groups,
          .channels = weights.shape[1],
          .filters = weights.shape[0] / conv.groups,
          .image_stride = x.strides[0],
          .channel_stride = *flat_stride(x, {1}),
          .input_strides = strides,
          .output_stride = pixel_stride(signature.outputs[0]).value_or(0),
          .residual_stride = pixel_stride(signature.inputs.back()).value_or(0),
          .taps_innermost = weights.same_layout(weights.row_major()),
          .constant_weights = weights.constant != nullptr};
}

}  // namespace weft::cpu
