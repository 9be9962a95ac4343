#include "compute/detection/reference_steps.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "compute/detection/rules.hpp"
#include "compute/elements.hpp"

namespace weft::detection {
namespace {

Box corners_of(const NonMaxSuppression& suppression, const Box& box) {
  if (suppression.format == BoxFormat::CORNERS) return box;
  return {box[0] - box[2] / 2, box[1] - box[3] / 2, box[0] + box[2] / 2, box[1] + box[3] / 2};
}

bool is_large_enough(const NonMaxSuppression& suppression, const Box& box) {
  const auto [x1, y1, x2, y2] = corners_of(suppression, box);
  const float extra = extra_pixel(suppression.convention);
  return suppression.min_size == 0 ||
         (x2 - x1 + extra >= suppression.min_size && y2 - y1 + extra >= suppression.min_size);
}

float intersection_over_union(const NonMaxSuppression& suppression, Box a, Box b) {
  for (Box* box : {&a, &b}) {
    *box = corners_of(suppression, *box);
    for (const int axis : {0, 1}) {
      if ((*box)[axis + 2] < (*box)[axis]) std::swap((*box)[axis], (*box)[axis + 2]);
      (*box)[axis + 2] += extra_pixel(suppression.convention);
    }
  }
  const auto area = [](const Box& box) { return (box[2] - box[0]) * (box[3] - box[1]); };
  const auto shared = [&](int axis) {
    return std::max(std::min(a[axis + 2], b[axis + 2]) - std::max(a[axis], b[axis]), 0.0F);
  };
  const float intersection = shared(0) * shared(1);
  return intersection / (area(a) + area(b) - intersection);
}

void sort_by_score(std::vector<Detection>& detections, std::int64_t limit) {
  std::ranges::sort(detections, {}, [](const Detection& detection) {
    return std::tuple(-detection.score, detection.column, detection.index);
  });
  detections.resize(std::min<std::int64_t>(std::ssize(detections), limit));
}

// The candidates of one image and one column of scores, the best first.
std::vector<Detection> candidates_of(const NonMaxSuppression& suppression, Views inputs,
                                     std::int64_t image, std::int64_t column) {
  const TensorView boxes(inputs[0].data, boxes_by_image(inputs[0].info));
  const TensorView scores(inputs[1].data, scores_by_image(inputs[1].info));
  const std::int64_t rows = scores.info.shape[1];
  const std::vector<double> labels =
      suppression.has_labels ? to_reals(inputs[2]) : std::vector<double>();
  const double count = suppression.has_count ? to_reals(inputs.back())[image] : INFINITY;

  std::vector<Detection> candidates;
  for (std::int64_t row = 0; row < rows && static_cast<double>(row) < count; ++row) {
    const auto score = static_cast<float>(real_at(scores, {image, row, column}));
    const auto label =
        labels.empty() ? column : static_cast<std::int64_t>(labels[image * rows + row]);
    const Box box = box_at(boxes, {image, row, boxes.info.shape[2] == 4 ? 0 : 4 * column});
    if (score > suppression.score_threshold)
      candidates.push_back({image, label, row, score, box, column});
  }
  sort_by_score(candidates, suppression.max_candidates);
  return candidates;
}

std::vector<Detection> survivors_of(const NonMaxSuppression& suppression,
                                    const std::vector<Detection>& candidates) {
  const std::int64_t limit = std::min(suppression.max_per_class, suppression.max_detections);
  std::vector<Detection> kept;
  for (const Detection& candidate : candidates) {
    const auto suppresses = [&](const Detection& better) {
      return (suppression.class_agnostic || better.label == candidate.label) &&
             intersection_over_union(suppression, better.box, candidate.box) >
                 suppression.iou_threshold;
    };
    if (std::ssize(kept) < limit && is_large_enough(suppression, candidate.box) &&
        std::ranges::none_of(kept, suppresses)) {
      kept.push_back(candidate);
    }
  }
  return kept;
}

}  // namespace

Box box_at(const TensorView& view, Dims first) {
  Box box;
  for (float& number : box) {
    number = static_cast<float>(real_at(view, first));
    ++first[-1];
  }
  return box;
}

void store_box(const TensorView& view, Dims first, const Box& box) {
  const Quantization& codes = view.info.quantization;
  for (const float real : box) {
    const float steps = std::isnan(real) ? 0 : std::nearbyint(real * (1 / codes.scale()));
    store_number(address_of(view, first), view.info.type,
                 codes ? steps + static_cast<float>(codes.zero_point()) : real);
    ++first[-1];
  }
}

std::vector<Detection> suppress(const NonMaxSuppression& suppression, Views inputs) {
  const Shape scores = scores_by_image(inputs[1].info).shape;
  std::vector<Detection> all;
  for (std::int64_t image = 0; image < scores[0]; ++image) {
    std::vector<Detection> found;
    for (std::int64_t column = suppression.first_class; column < scores[2]; ++column) {
      const auto candidates = candidates_of(suppression, inputs, image, column);
      std::ranges::copy(survivors_of(suppression, candidates), std::back_inserter(found));
    }
    if (!suppression.by_class) sort_by_score(found, suppression.max_detections);
    std::ranges::copy(found, std::back_inserter(all));
  }
  return all;
}

void store_detections(const std::vector<Detection>& detections, Views outputs) {
  constexpr Detection kPadding{.image = -1, .label = -1, .index = -1, .score = 0, .box = {}};
  store_real(outputs[2], {}, static_cast<double>(detections.size()));
  for (std::int64_t row = 0; row < outputs[1].info.count(); ++row) {
    const Detection& detection = row < std::ssize(detections) ? detections[row] : kPadding;
    store_box(outputs[0], {row, 0}, detection.box);
    store_real(outputs[1], {row}, detection.score);
    store_real(outputs[3], {row}, static_cast<double>(detection.label));
    store_real(outputs[4], {row}, static_cast<double>(detection.index));
    store_real(outputs[5], {row}, static_cast<double>(detection.image));
  }
}

}  // namespace weft::detection
