#include <algorithm>
#include <array>

#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/sampling.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/saved/format.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

std::vector<float> floats(Node& node, std::size_t input) {
  if (!node.optional_input(input)) return {};
  const std::vector<double> values = to_reals(node.constant(input));
  return {values.begin(), values.end()};
}

Interpolation read_interpolation(Node& node) {
  using enum Interpolation;
  return std::array{NEAREST, BILINEAR,
                    BICUBIC}[node.choice("mode", {"nearest", "linear", "cubic"})];
}

void require_one_per_axis(const Resize& options, const Shape& shape) {
  const std::int64_t given =
      std::max<std::int64_t>(options.size.rank(), std::ssize(options.scales));
  const int axes = (options.axes.empty() ? shape : options.axes).rank();
  require(given == axes, "it has {} scales or sizes; expected one for each of {} axes", given,
          axes);
}

// Before opset 11 there was one sampling, and the nearest pixel was the one after a position on
// axes that shrink.
Values translate_early_resize(Node& node) {
  Resize growing{.scales = node.attribute<std::vector<float>>("scales").value_or(floats(node, 1)),
                 .interpolation = read_interpolation(node),
                 .sampling = ResizeSampling::ASYMMETRIC,
                 .rounding = NearestRounding::DOWN};
  require_one_per_axis(growing, node.input(0).shape());
  if (growing.interpolation != Interpolation::NEAREST) return {resize(node.input(0), growing)};
  Resize shrinking = growing;
  shrinking.rounding = NearestRounding::UP;
  for (float& scale : shrinking.scales) scale = std::min(scale, 1.0F);
  for (float& scale : growing.scales) scale = std::max(scale, 1.0F);
  return {resize(resize(node.input(0), shrinking), growing)};
}

// The choices are in the order of the enumerators.
Resize read_options(Node& node) {
  return {.scales = floats(node, 2),
          .axes = node.dims("axes"),
          .interpolation = read_interpolation(node),
          .sampling = static_cast<ResizeSampling>(node.choice(
              "coordinate_transformation_mode",
              {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
               "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"})),
          .rounding = static_cast<NearestRounding>(node.choice(
              "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})),
          .aspect = static_cast<AspectPolicy>(
              node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"})),
          .antialias = node.flag("antialias"),
          .exclude_outside = node.flag("exclude_outside"),
          .cubic_a = node.real("cubic_coeff_a", -0.75F),
          .outside = node.real("extrapolation_value", 0)};
}

// ONNX divides by a scale even where it is given sizes, which decides ties between two pixels.
std::vector<float> scales_to_size(const Resize& options, const Shape& shape) {
  std::vector<float> scales;
  for (int i = 0; i < options.size.rank(); ++i) {
    const int axis = options.axes.empty() ? i : resolve_axis(options.axes[i], shape.rank());
    if (options.size[i] <= 0 || shape[axis] == 0) return {};
    scales.push_back(static_cast<float>(options.size[i]) / static_cast<float>(shape[axis]));
  }
  return scales;
}

Values translate_resize(Node& node) {
  if (node.opset() < 11) return translate_early_resize(node);
  const Value& x = node.input(0);
  Resize options = read_options(node);
  if (options.sampling == ResizeSampling::REGION) options.region = floats(node, 1);
  require(options.scales.empty() || !node.optional_input(3) || node.input(3).info().count() == 0,
          "both scales and sizes are given; expected one of them");
  if (options.scales.empty()) options.size = Dims(node.integers(3));
  require_one_per_axis(options, x.shape());
  if (options.scales.empty() && options.aspect == AspectPolicy::STRETCH &&
      !node.flag(note::kExactRatio)) {
    options.scales = scales_to_size(options, x.shape());
  }
  return {resize(x, options)};
}

// Opset 20 took the "bi" off the names of the modes.
Values translate_grid_sample(Node& node) {
  const int mode = node.opset() < 20 ? node.choice("mode", {"bilinear", "nearest", "bicubic"})
                                     : node.choice("mode", {"linear", "nearest", "cubic"});
  const GridSample options{
      static_cast<Interpolation>(mode),
      static_cast<GridPadding>(node.choice("padding_mode", {"zeros", "border", "reflection"})),
      node.flag("align_corners")};
  const auto sampled = [](const Value& x) {
    return x.info().type == DataType::F16 ? x : cast(x, DataType::F32);
  };
  return {cast(grid_sample(sampled(node.input(0)), sampled(node.input(1)), options),
               node.input(0).info().type)};
}

}  // namespace

Translators resize_translators() {
  return {{"GridSample", {translate_grid_sample}},
          {"Resize", {translate_resize, {1, 2, 3}}},
          {"Upsample", {translate_early_resize, {1}}}};
}

}  // namespace weft::onnx
