// What each operator that samples boxes or whole images adds to the engine.
#include <algorithm>
#include <bit>
#include <iterator>
#include <type_traits>

#include "compute/sampling/frame.hpp"
#include "compute/sampling/repeats.hpp"
#include "crop_taps.cl.hpp"
#include "kernels_cl/sampling/resampler.hpp"
#include "listed_taps.cl.hpp"
#include "roi_align_taps.cl.hpp"
#include "roi_pool_taps.cl.hpp"
#include "roi_region.cl.hpp"

namespace weft::opencl::resample {
namespace {

Sampler sampler_of(const CropResize& crop, Operands inputs) {
  const std::size_t boxes = sampling::image_input_count(crop);
  const bool has_indices = boxes < inputs.size() && inputs[boxes + 1].rank() > 0;
  return {program_with(kCropTapsCl),
          {.index_stride = has_indices ? inputs[boxes + 1].strides[0] : 0,
           .sampling = static_cast<std::int32_t>(crop.sampling),
           .nearest = crop.interpolation == Interpolation::NEAREST,
           .letterbox = crop.letterbox},
          boxes,
          boxes + 1,
          boxes + 2};
}

// As listed_taps.cl reads them: the cells down, those across, and then all taps.
std::vector<std::int32_t> list_of(const std::vector<sampling::AxisTaps>& axes) {
  std::vector<std::int32_t> cells;
  std::vector<std::int32_t> taps;
  const std::size_t first_tap = axes[0].cells.size() + axes[1].cells.size() + 1;
  for (const sampling::AxisTaps& axis : axes) {
    for (std::int64_t cell = 0; cell < std::ssize(axis.cells); ++cell) {
      cells.push_back(static_cast<std::int32_t>(first_tap + taps.size()));
      for (const sampling::Tap tap : axis.taps_of(cell)) {
        taps.push_back(tap.pixel);
        taps.push_back(std::bit_cast<std::int32_t>(tap.weight));
      }
    }
  }
  cells.push_back(static_cast<std::int32_t>(first_tap + taps.size()));
  std::ranges::copy(taps, std::back_inserter(cells));  // GCC 13 warns falsely of `insert`.
  return cells;
}

Sampler sampler_of(const Resize& resize, Operands inputs) {
  const sampling::Resampling resampling = sampling::resampling_of(resize, inputs);
  const Shape output = infer(resize, inputs)[0].shape;
  std::vector<sampling::AxisTaps> axes{{output[2], resampling.row_limits},
                                       {output[3], resampling.column_limits}};
  resampling.place({}, 0, axes[0].writer(), axes[1].writer());
  return {program_with(kListedTapsCl), {}, 1, 1, 1, list_of(axes)};
}

Sampler region_sampler(std::string_view taps, const Geometry& geometry) {
  Program program = program_with(std::string(taps).append(kRoiRegionCl));
  return {program.define("MAX_SIDE", sampling::kMaxSide), geometry, 1, 3, 2};
}

Sampler sampler_of(const RoiAlign& align, Operands /*inputs*/) {
  return region_sampler(kRoiAlignTapsCl,
                        {.sampling_ratio = static_cast<std::int32_t>(align.sampling_ratio),
                         .aligned = align.aligned,
                         .spatial_scale = align.spatial_scale});
}

Sampler sampler_of(const RoiPool& pool, Operands /*inputs*/) {
  return region_sampler(kRoiPoolTapsCl, {.spatial_scale = pool.spatial_scale});
}

template <class Op>
Selection select_resampler(const Op& op, Signature signature, const Device& device) {
  constexpr bool kDivides = !std::is_same_v<Op, Resize>;  // Its taps come from the host.
  if (kDivides && !is_float(signature.outputs[0].type) && !device.info().divides_exactly) {
    return {.refusal = "integer results need correctly rounded division, which the device lacks"};
  }
  return {.refusal = refusal_of(signature),
          .kernel = "resample",
          .signature = std::move(signature),
          .make = [op, &device](const Signature& accepted) {
            return make_resampler(sampling::resampling_of(op, accepted.inputs),
                                  sampler_of(op, accepted.inputs), accepted, device);
          }};
}

}  // namespace
}  // namespace weft::opencl::resample

namespace weft::opencl {

WEFT_SELECT_EACH_BOX_OPERATOR()

template <>
Selection select(const Resize& resize, Signature signature, const Device& device) {
  if (const auto copy = sampling::as_copy(resize, signature)) {
    return sampling::from_copy(select(Copy{}, *copy, device), std::move(signature));
  }
  return resample::select_resampler(resize, std::move(signature), device);
}

}  // namespace weft::opencl
