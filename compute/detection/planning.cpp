#include "compute/detection/planning.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compute/half.hpp"
#include "compute/shape_rules.hpp"

namespace weft::detection {
namespace {

std::int32_t narrow(std::int64_t size) { return static_cast<std::int32_t>(size); }

// NaN is the greatest key, before any flip for `largest` being false.
KeyCoding coding_of(DataType type, bool largest) {
  using enum DataType;
  const auto bytes = static_cast<std::int64_t>(size_of(type));
  const std::int64_t greatest = bytes == 8 ? INT64_MAX : INT32_MAX;
  KeyCoding coding{.bytes = bytes, .infinity = 0, .nan = greatest, .flip = largest ? 0 : -1};
  switch (type) {
    case F16: coding.infinity = 0x7c000000; break;
    case F32:
    case BF16: coding.infinity = 0x7f800000; break;
    case F64: coding.infinity = 0x7ff0000000000000; break;
    case U8:
    case U16:
    case U32:
    case U64: coding.flip ^= ~greatest; break;
    default: break;
  }
  return coding;
}

std::int64_t key_of_float(std::uint32_t bits) {
  const std::int64_t magnitude = bits & INT32_MAX;
  return bits > INT32_MAX ? -magnitude : magnitude;
}

// The least key of a score above `threshold`.
std::int64_t floor_above(float threshold, const Storage& scores) {
  if (scores.type == DataType::F32)
    return key_of_float(std::bit_cast<std::uint32_t>(threshold)) + 1;
  if (scores.type == DataType::F16) {
    const Half nearest = to_half(threshold);
    return key_of_float(std::uint32_t{nearest.bits} << 16) + (to_float(nearest) <= threshold);
  }
  const int bias = scores.type == DataType::U8 ? 128 : 0;
  for (int code = -128; code < 128; ++code) {
    const float real = (static_cast<float>(code + bias) - scores.zero_point) * scores.scale;
    if (real > threshold) return std::int64_t{code} << 24;
  }
  return INT32_MAX;
}

}  // namespace

Storage storage_of(const TensorInfo& tensor) {
  const Quantization& codes = tensor.quantization;
  return {tensor.type, codes.scale(), 1 / codes.scale(), static_cast<float>(codes.zero_point())};
}

DecodePlan plan_decode(const BoxTransform& transform, const TensorInfo& boxes,
                       const TensorInfo& deltas, const TensorInfo& output) {
  const auto [x, y, width, height] = transform.weights;
  return {.images = deltas.rank() == 3 ? narrow(deltas.shape[0]) : 1,
          .rows = narrow(boxes.shape[0]),
          .classes = narrow(deltas.shape[-1] / 4),
          .box_pitch = narrow(boxes.shape[1]),
          .centered = transform.format == BoxFormat::CENTER_SIZE,
          .boxes = storage_of(boxes),
          .deltas = storage_of(deltas),
          .output = storage_of(output),
          .inverse_weights = {1 / x, 1 / y, 1 / width, 1 / height},
          .box_scale = 1 / transform.scale,
          .output_scale = transform.apply_scale ? transform.scale : 1,
          .extra_pixel = extra_pixel(transform.convention),
          .dropped_pixel = transform.convention == BoxConvention::DETECTRON ? 1.0F : 0.0F,
          .clip = std::min(transform.clip, kGreatestExponent),
          .low = transform.image.empty() ? -INFINITY : 0,
          .top = {clamp_top(transform, 0), clamp_top(transform, 1)}};
}

TopKPlan plan_top_k(const TopK& top, const TensorInfo& input) {
  const int axis = resolve_axis(top.axis, input.rank());
  std::int64_t outer = 1;
  std::int64_t inner = 1;
  std::int64_t* side = &outer;
  for (const std::int64_t other : input.axis_order()) {
    if (other == axis) {
      side = &inner;
    } else {
      *side *= input.shape[other];
    }
  }
  // Kernels take neighbours along `inner` together, so if it has few the two change places.
  const bool swapped = inner < 8 && outer > inner;
  const auto steps = [&](std::int64_t length) {
    return swapped ? Steps{0, 1, length * inner, inner} : Steps{0, length * inner, 1, inner};
  };
  const std::int64_t length = input.shape[axis];
  return {.lists = {swapped ? inner : outer, swapped ? outer : inner, length, steps(length),
                    coding_of(input.type, top.largest)},
          .k = top.k,
          .output = steps(top.k)};
}

SuppressionPlan plan_suppression(const NonMaxSuppression& suppression, const TensorInfo& boxes,
                                 const TensorInfo& scores) {
  const TensorInfo all_scores = scores_by_image(scores);
  const Shape& shape = all_scores.shape;
  const auto steps = [&](const TensorInfo& tensor, std::int64_t per_class) {
    return Steps{suppression.first_class * per_class, tensor.strides[0], per_class,
                 tensor.strides[1]};
  };
  KeyCoding coding = coding_of(scores.type, true);
  coding.nan = INT32_MIN;  // Below every floor.
  const Limits limits = limits_of(suppression, shape);
  const Labels labels = suppression.class_agnostic ? Labels::ONLY_REPORTED : Labels::SEPARATE_BOXES;
  return {.scores = {shape[0], shape[2] - suppression.first_class, shape[1],
                     steps(all_scores, all_scores.strides[2]), coding},
          .boxes = steps(boxes_by_image(boxes), boxes.shape[-1] == 4 ? 0 : 4),
          .floor = floor_above(suppression.score_threshold, storage_of(scores)),
          .score_storage = storage_of(scores),
          .box_storage = storage_of(boxes),
          .output_storage = {},
          .candidates = narrow(limits.candidates),
          .per_class = narrow(limits.per_class),
          .per_image = narrow(limits.per_image),
          .first_class = narrow(suppression.first_class),
          .rows_per_box = 1,
          .iou_threshold = suppression.iou_threshold,
          .min_size = suppression.min_size,
          .extra_pixel = extra_pixel(suppression.convention),
          .labels = suppression.has_labels ? labels : Labels::NONE,
          .has_count = suppression.has_count,
          .by_class = suppression.by_class,
          .centered = suppression.format == BoxFormat::CENTER_SIZE,
          .as_rois = false};
}

GridPlan plan_grid(const GenerateProposals& proposals, const Shape& scores,
                   const TensorInfo& anchors) {
  const float step = 1 / proposals.spatial_scale;
  return {.rows = narrow(scores[2]),
          .columns = narrow(scores[3]),
          .per_cell = narrow(scores[1]),
          .cells = storage_of(anchors),
          .per_row = {0, step, 0, step},
          .per_column = {step, 0, step, 0},
          .low = -INFINITY,
          .top = INFINITY};
}

GridPlan plan_grid(const PriorBoxes& priors, const Shape& features) {
  const auto x = static_cast<float>(prior_step(priors, features, 0) / priors.image[1]);
  const auto y = static_cast<float>(prior_step(priors, features, 1) / priors.image[0]);
  const bool corners = priors.format == BoxFormat::CORNERS;
  return {.rows = narrow(features[2]),
          .columns = narrow(features[3]),
          .per_cell = narrow(std::ssize(prior_sizes(priors))),
          .cells = {},
          .per_row = {0, y, 0, corners ? y : 0},
          .per_column = {x, 0, corners ? x : 0, 0},
          .low = priors.clamp ? 0 : -INFINITY,
          .top = priors.clamp ? 1 : INFINITY};
}

std::vector<float> first_cell(const PriorBoxes& priors, const Shape& features) {
  const double x = priors.offset * prior_step(priors, features, 0);
  const double y = priors.offset * prior_step(priors, features, 1);
  std::vector<float> numbers;
  for (const auto [width, height] : prior_sizes(priors)) {
    const std::array pixels =
        priors.format == BoxFormat::CORNERS
            ? std::array{x - width / 2, y - height / 2, x + width / 2, y + height / 2}
            : std::array{x, y, width, height};
    for (int i = 0; i < 4; ++i) {
      numbers.push_back(static_cast<float>(pixels[i] / priors.image[1 - i % 2]));
    }
  }
  return numbers;
}

}  // namespace weft::detection
