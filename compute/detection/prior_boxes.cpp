#include <algorithm>
#include <cmath>

#include "compute/copy/parameters.hpp"
#include "compute/detection/rules.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace detection {
namespace {

// The aspect ratios other than 1, each once.
std::vector<double> distinct_ratios(const PriorBoxes& priors) {
  std::vector<double> ratios;
  for (const double ratio : priors.aspect_ratios) {
    const auto is_same = [&](double other) { return std::abs(ratio - other) < 1e-6; };
    if (is_same(1) || std::ranges::any_of(ratios, is_same)) continue;
    ratios.push_back(ratio);
    if (priors.flip) ratios.push_back(1 / ratio);
  }
  return ratios;
}

void check_sizes(const PriorBoxes& priors) {
  require(!priors.min_sizes.empty(), "min_sizes is empty; expected at least one");
  constexpr std::size_t kMostListed = 64;
  require(std::max(priors.min_sizes.size(), priors.aspect_ratios.size()) <= kMostListed,
          "there are {} min_sizes and {} aspect_ratios; expected at most {} of each",
          priors.min_sizes.size(), priors.aspect_ratios.size(), kMostListed);
  for (const float size : priors.min_sizes) require_positive(size, "a min size");
  for (const float ratio : priors.aspect_ratios) require_positive(ratio, "an aspect ratio");
  require(priors.max_sizes.empty() || priors.max_sizes.size() == priors.min_sizes.size(),
          "there are {} max_sizes; expected none or {}", priors.max_sizes.size(),
          priors.min_sizes.size());
  for (std::size_t i = 0; i < priors.max_sizes.size(); ++i) {
    require(priors.max_sizes[i] > priors.min_sizes[i], "a max size is {}; expected more than {}",
            priors.max_sizes[i], priors.min_sizes[i]);
  }
}

}  // namespace

std::vector<std::array<double, 2>> prior_sizes(const PriorBoxes& priors) {
  const std::vector<double> ratios = distinct_ratios(priors);
  std::vector<std::array<double, 2>> sizes;
  for (std::size_t i = 0; i < priors.min_sizes.size(); ++i) {
    const double side = priors.min_sizes[i];
    sizes.push_back({side, side});
    if (!priors.max_sizes.empty()) {
      const double between = std::sqrt(side * priors.max_sizes[i]);
      sizes.push_back({between, between});
    }
    for (const double ratio : ratios) {
      sizes.push_back({side * std::sqrt(ratio), side / std::sqrt(ratio)});
    }
  }
  return sizes;
}

double prior_step(const PriorBoxes& priors, const Shape& features, int axis) {
  if (priors.step[1 - axis] > 0) return priors.step[1 - axis];
  return static_cast<double>(priors.image[1 - axis]) / static_cast<double>(features[3 - axis]);
}

}  // namespace detection

template <>
Description describe(const PriorBoxes& priors) {
  return {"prior_boxes", message("image {}", priors.image)};
}

template <>
std::vector<TensorInfo> infer(const PriorBoxes& priors, Operands inputs) {
  using namespace detection;
  require_input_count(inputs, 1, 1);
  require_rank(inputs[0], "the feature map", 4, 4);
  require_image(priors.image);
  check_sizes(priors);
  for (const float step : priors.step) {
    if (step != 0) require_positive(step, "a step");
  }
  require(std::isfinite(priors.offset), "offset is {}; expected a finite number", priors.offset);
  const Shape& cells = inputs[0].shape;
  return {
      {DataType::F32, {checked_product({cells[2], cells[3], std::ssize(prior_sizes(priors))}), 4}}};
}

template <>
void reference(const PriorBoxes& priors, Views inputs, Views outputs) {
  const Shape& features = inputs[0].info.shape;
  const auto sizes = detection::prior_sizes(priors);
  std::vector<double> numbers;
  for_each_index({features[2], features[3], std::ssize(sizes), 2, 2}, [&](const Dims& index) {
    const bool second = index[3] == 1;
    const auto axis = static_cast<int>(index[4]);
    const double center = (static_cast<double>(index[1 - axis]) + priors.offset) *
                          detection::prior_step(priors, features, axis);
    const double size = sizes[index[2]][axis];
    const double corner = second ? center + size / 2 : center - size / 2;
    const double pixels = priors.format == BoxFormat::CORNERS ? corner : second ? size : center;
    const double fraction = pixels / static_cast<double>(priors.image[1 - axis]);
    numbers.push_back(priors.clamp ? std::clamp(fraction, 0.0, 1.0) : fraction);
  });
  store_reals(numbers, outputs[0]);
}

}  // namespace weft
