#include <algorithm>
#include <cmath>

#include "compute/message.hpp"
#include "compute/sampling/roi_taps.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace sampling {
namespace {

// A kernel visits every sample that lies on the map, so their number must be bounded.
constexpr std::int64_t kMaxSamplingRatio = 1024;

TensorInfo infer_pooled(const Dims& size, float spatial_scale, Operands inputs,
                        const Quantization& requantization) {
  using enum DataType;
  require_input_count(inputs, 2, 3);
  const Operand& features = inputs[0];
  const Operand& regions = inputs[1];
  require_rank(features, "the input", 4, 4);
  require_type(features, "the input", {F32, F16, U8, I8});
  require_one_scale(features.quantization, "the input");
  require_sides(features.shape);
  require_type(regions, "the region tensor", {F32, F16, U16});
  require_one_scale(regions.quantization, "the region tensor");
  require_rank(regions, "the region tensor", 2, 2);
  require_shape(regions, "the region tensor", {regions.shape[0], 5});
  if (inputs.size() == 3) require_count(inputs[2]);
  require_size(size);
  require(std::isfinite(spatial_scale) && spatial_scale > 0,
          "spatial_scale is {}; expected a positive, finite number", spatial_scale);
  require_one_scale(requantization, "the output");
  return {features.type,
          {regions.shape[0], features.shape[1], size[0], size[1]},
          requantization ? requantization : features.quantization};
}

template <class Op>
struct RoiPlacement {
  Op op;
  Shape features;
  TensorInfo regions;

  std::optional<std::int64_t> operator()(std::span<const Buffer> inputs, std::int64_t box,
                                         AxisWriter rows, AxisWriter columns) const {
    if (!is_counted(inputs, 2, box) || features.product() == 0) return {};
    const double image = table_entry(regions, inputs[1], box, 0);
    if (std::isnan(image) || image < 0 || image >= static_cast<double>(features[0])) return {};
    float corners[4];
    for (int i = 0; i < 4; ++i) {
      const float code = table_entry(regions, inputs[1], box, i + 1);
      const float real = (code - regions.quantization.zero_point()) * regions.quantization.scale();
      if (std::isnan(real)) return {};
      corners[i] = std::clamp<float>(real * op.spatial_scale, -kMaxSide, kMaxSide);
    }
    write_roi_taps(op, corners[1], corners[3], features[2], op.size[0], rows);
    write_roi_taps(op, corners[0], corners[2], features[3], op.size[1], columns);
    return static_cast<std::int64_t>(image);
  }
};

template <class Op>
Resampling pooling_of(const Op& op, Operands inputs, Fold fold, std::int64_t sampling_ratio,
                      float gain) {
  const Shape& features = inputs[0].shape;
  return {.source = tensor_source(inputs[0]),
          .fold = fold,
          .levels = std::vector(features[1], Level{.mean = 0, .gain = gain, .fill = 0}),
          .row_limits = roi_tap_limits(features[2], op.size[0], sampling_ratio),
          .column_limits = roi_tap_limits(features[3], op.size[1], sampling_ratio),
          .place = RoiPlacement<Op>{op, features, inputs[1]}};
}

}  // namespace

Resampling resampling_of(const RoiAlign& align, Operands inputs) {
  const float gain =
      align.quantization ? inputs[0].quantization.scale() / align.quantization.scale() : 1;
  const Fold fold = align.maximum ? Fold::MAXIMUM : Fold::WEIGHTED_SUM;
  Resampling resampling = pooling_of(align, inputs, fold, align.sampling_ratio, gain);
  for (TapLimits* limits : {&resampling.row_limits, &resampling.column_limits}) {
    if (align.maximum) *limits = {2 * limits->per_cell, 2 * limits->total};
  }
  return resampling;
}

Resampling resampling_of(const RoiPool& pool, Operands inputs) {
  return pooling_of(pool, inputs, Fold::MAXIMUM, 0, 1);
}

}  // namespace sampling

double RoiAlign::operations(const Signature& signature) const {
  return 2.0 * 4 * 4 * static_cast<double>(signature.outputs[0].count());
}

template <>
Description describe(const RoiAlign& align) {
  std::string parameters = message("size {}, scale {}", align.size, align.spatial_scale);
  if (align.sampling_ratio != 0) parameters += message(", sampling ratio {}", align.sampling_ratio);
  if (align.aligned) parameters += ", aligned";
  if (align.maximum) parameters += ", maximum";
  return {"roi_align", parameters};
}

template <>
std::vector<TensorInfo> infer(const RoiAlign& align, Operands inputs) {
  using sampling::kMaxSamplingRatio;
  require(align.sampling_ratio >= 0 && align.sampling_ratio <= kMaxSamplingRatio,
          "sampling_ratio is {}; expected 1 to {}, or 0 to follow the region's size",
          align.sampling_ratio, kMaxSamplingRatio);
  return {sampling::infer_pooled(align.size, align.spatial_scale, inputs, align.quantization)};
}

template <>
void reference(const RoiAlign& align, Views inputs, Views outputs) {
  sampling::resample_plainly(align, inputs, outputs[0]);
}

template <>
Description describe(const RoiPool& pool) {
  return {"roi_pool", message("size {}, scale {}", pool.size, pool.spatial_scale)};
}

template <>
std::vector<TensorInfo> infer(const RoiPool& pool, Operands inputs) {
  return {sampling::infer_pooled(pool.size, pool.spatial_scale, inputs, {})};
}

template <>
void reference(const RoiPool& pool, Views inputs, Views outputs) {
  sampling::resample_plainly(pool, inputs, outputs[0]);
}

}  // namespace weft
