#include <array>

#include "compute/message.hpp"
#include "compute/sampling/resize_taps.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace sampling {
namespace {

// Down, then across.
std::array<ResizedAxis, 2> image_axes(const Resize& resize, const Shape& images) {
  std::array<ResizedAxis, 2> both = {{{2, images[2], images[2]}, {3, images[3], images[3]}}};
  for (const ResizedAxis& axis : resized_axes(resize, images)) {
    require(axis.axis >= 2, "axis {} is listed; expected 2 or 3 of one kernel", axis.axis);
    both[axis.axis - 2] = axis;
  }
  return both;
}

}  // namespace

Resampling resampling_of(const Resize& resize, Operands inputs) {
  const Operand& images = inputs[0];
  const auto axes = image_axes(resize, images.shape);
  const Level level{.mean = 0, .gain = 1, .fill = resize.outside / images.quantization.scale()};
  return {.source = tensor_source(images),
          .levels = std::vector(images.shape[1], level),
          .row_limits = resize_tap_limits(resize, axes[0]),
          .column_limits = resize_tap_limits(resize, axes[1]),
          .place =
              [resize, axes](std::span<const Buffer> /*inputs*/, std::int64_t box, AxisWriter rows,
                             AxisWriter columns) {
                write_resize_taps(resize, axes[0], rows);
                write_resize_taps(resize, axes[1], columns);
                return box;
              },
          .takes_whole_images = true};
}

}  // namespace sampling

double Resize::operations(const Signature& signature) const {
  auto count = 2 * static_cast<double>(signature.outputs[0].count());
  for (const auto& axis : sampling::resized_axes(*this, signature.inputs[0].shape)) {
    count *= static_cast<double>(sampling::resize_tap_limits(*this, axis).per_cell);
  }
  return count;
}

template <>
Description describe(const Resize& resize) {
  constexpr std::array kInterpolations = {"linear", "nearest", "cubic"};
  constexpr std::array kSamplings = {"half-pixel",   "symmetric half-pixel", "PyTorch's half-pixel",
                                     "corners meet", "asymmetric",           "cell centres",
                                     "a region"};
  std::string parameters = resize.size.empty() ? "" : message("size {}, ", resize.size);
  for (const float scale : resize.scales) parameters += message("scale {}, ", scale);
  parameters += message("{}, {}", kInterpolations.at(static_cast<int>(resize.interpolation)),
                        kSamplings.at(static_cast<int>(resize.sampling)));
  return {"resize", resize.antialias ? parameters + ", antialias" : parameters};
}

template <>
std::vector<TensorInfo> infer(const Resize& resize, Operands inputs) {
  using enum DataType;
  require_input_count(inputs, 1, 1);
  const Operand& images = inputs[0];
  require_rank(images, "the input", 4, 4);
  require_type(images, "the input", {F32, F16, U8, I8});
  require_one_scale(images.quantization, "the input");
  sampling::require_sides(images.shape);
  const auto [down, across] = sampling::image_axes(resize, images.shape);
  return {
      {images.type, {images.shape[0], images.shape[1], down.to, across.to}, images.quantization}};
}

template <>
void reference(const Resize& resize, Views inputs, Views outputs) {
  sampling::resample_plainly(resize, inputs, outputs[0]);
}

}  // namespace weft
