#include "compute/sampling/repeats.hpp"

#include "compute/sampling/resize_taps.hpp"

namespace weft::sampling {
namespace {

bool repeats_pixels(const Resize& resize, const ResizedAxis& axis) {
  if (axis.to % axis.from != 0) return false;
  const AxisTaps samples = resize_taps(resize, axis);
  for (std::int64_t cell = 0; cell < axis.to; ++cell) {
    const std::span<const Tap> taps = samples.taps_of(cell);
    if (taps.size() != 1 || taps[0].pixel != cell / (axis.to / axis.from)) return false;
  }
  return true;
}

}  // namespace

std::optional<Signature> as_copy(const Resize& resize, const Signature& signature) {
  const TensorInfo& from = signature.inputs[0];
  const TensorInfo& to = signature.outputs[0];
  if (resize.interpolation != Interpolation::NEAREST || to.count() == 0) return {};
  for (const ResizedAxis& axis : resized_axes(resize, from.shape)) {
    if (!repeats_pixels(resize, axis)) return {};
  }
  const Shape& shape = from.shape;
  const std::int64_t down = to.shape[2] / shape[2];
  const std::int64_t across = to.shape[3] / shape[3];
  const TensorInfo blocks{from.type, {shape[0], shape[1], shape[2], down, shape[3], across}};
  const Strides& in = from.strides;
  const Strides& out = to.strides;
  return Signature{
      {blocks.with_strides({in[0], in[1], in[2], 0, in[3], 0})},
      {blocks.with_strides({out[0], out[1], down * out[2], out[2], across * out[3], out[3]})}};
}

Selection from_copy(const Selection& copy, Signature signature) {
  return {.refusal = copy.refusal,
          .kernel = copy.kernel,
          .signature = std::move(signature),
          .make = [copy](const Signature& /*accepted*/) { return copy.make(copy.signature); }};
}

}  // namespace weft::sampling
