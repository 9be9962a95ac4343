#include <limits>

#include <weft/operators/grid_sample.hpp>

#include "compute/message.hpp"
#include "compute/sampling/grid.hpp"
#include "grid_taps.cl.hpp"
#include "kernels_cl/sampling/resampler.hpp"

namespace weft::opencl {
namespace resample {
namespace {

constexpr std::int64_t kMaxRows = std::numeric_limits<std::int32_t>::max();

std::int64_t row_count(const TensorInfo& tensor) {
  return tensor.shape.slice(2, tensor.rank() - 1).product();
}

TensorInfo dense_like(const TensorInfo& tensor) {
  return tensor.strides[1] == 1 ? tensor.channels_last() : tensor.row_major();
}

// A tensor from `dense_like` as [N, C, rows, W].
TensorInfo as_images(const TensorInfo& tensor) {
  const Shape& shape = tensor.shape;
  const TensorInfo images{tensor.type, {shape[0], shape[1], row_count(tensor), shape[-1]}};
  return tensor.same_layout(tensor.row_major()) ? images : images.channels_last();
}

std::unique_ptr<IFunction> make_grid_sampler(const GridSample& sample, Signature signature,
                                             const Device& device) {
  const TensorInfo& images = signature.inputs[0];
  const int axes = images.rank() - 2;
  const Program program = program_with(kGridTapsCl)
                              .define("AXES", axes)
                              .define("TAPS", sampling::taps_per_axis(sample.interpolation))
                              .define("REACH", float_literal(sampling::kGridReach))
                              .define("SLOPE", float_literal(sampling::kGridCubicSlope));
  const Geometry geometry{.sampling = static_cast<std::int32_t>(sample.padding),
                          .aligned = sample.align_corners,
                          .depth = static_cast<std::int32_t>(axes == 3 ? images.shape[2] : 1)};
  const sampling::Resampling resampling{
      .source = sampling::tensor_source(as_images(images)),
      .levels = std::vector(images.shape[1], sampling::Level{.mean = 0, .gain = 1, .fill = 0})};
  signature.outputs[0] = as_images(signature.outputs[0]);
  return make_resampler(resampling, {program, geometry, 1, 2, 2}, signature, device);
}

}  // namespace
}  // namespace resample

template <>
Selection select(const GridSample& sample, Signature signature, const Device& device) {
  using namespace resample;
  Operand& images = signature.inputs[0];
  if (row_count(images) > kMaxRows) {
    return {.refusal = message("an image of {} has more than {} rows", images.shape, kMaxRows)};
  }
  images.lay_out_as(dense_like(images));
  signature.inputs[1].lay_out_as(signature.inputs[1].row_major());
  signature.outputs[0] = dense_like(signature.outputs[0]);
  return {.refusal = refusal_of(signature),
          .kernel = "resample",
          .signature = signature,
          .make = [sample, &device](const Signature& accepted) {
            return make_grid_sampler(sample, accepted, device);
          }};
}

}  // namespace weft::opencl
