#include <algorithm>
#include <array>
#include <cmath>

#include <weft/operators/grid_sample.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/sampling/cubic.hpp"
#include "compute/sampling/grid.hpp"
#include "compute/sampling/taps.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace sampling {
namespace {

// In float32 like every target, because it decides between two nearest pixels.
double position_of(const GridSample& sample, double coordinate, std::int64_t side) {
  const auto pixels = static_cast<float>(side);
  const float limit = kGridReach / pixels;
  const float along = std::clamp(static_cast<float>(coordinate), -limit, limit) + 1;
  return sample.align_corners ? along / 2 * (pixels - 1) : (along * pixels - 1) / 2;
}

// The pixel that stands for `index`, or -1 for a zero.
std::int64_t padded(const GridSample& sample, std::int64_t index, std::int64_t side) {
  const std::int64_t last = side - 1;
  if (sample.padding == GridPadding::ZEROS) return index >= 0 && index <= last ? index : -1;
  if (sample.padding == GridPadding::BORDER || last == 0) return std::clamp(index, {}, last);
  const std::int64_t repeated = sample.align_corners ? 0 : 1;  // Whether a mirror doubles a pixel.
  if (index < 0) index = -index - repeated;
  index %= 2 * (last + repeated);
  return index <= last ? index : 2 * last + repeated - index;
}

double weight_at(Interpolation interpolation, double distance) {
  if (interpolation == Interpolation::BICUBIC) return cubic_weight(distance, kGridCubicSlope);
  return interpolation == Interpolation::BILINEAR ? 1 - distance : 1;
}

// Interpolates along `axis` and those after it. `index` holds the others.
double interpolate(const GridSample& sample, const TensorView& images, const double* positions,
                   Dims index, int axis) {
  if (axis == index.rank()) return real_at(images, index);
  const int taps = taps_per_axis(sample.interpolation);
  const double position = positions[axis - 2];
  const double first = taps == 1 ? std::nearbyint(position) : std::floor(position) + 1 - taps / 2.0;
  double sum = 0;
  for (int tap = 0; tap < taps; ++tap) {
    const double weight = weight_at(sample.interpolation, std::abs(first + tap - position));
    index[axis] = padded(sample, static_cast<std::int64_t>(first) + tap, images.info.shape[axis]);
    if (weight == 0 || index[axis] < 0) continue;
    sum += weight * interpolate(sample, images, positions, index, axis + 1);
  }
  return sum;
}

}  // namespace
}  // namespace sampling

double GridSample::operations(const Signature& signature) const {
  const TensorInfo& output = signature.outputs[0];
  return 2 * std::pow(sampling::taps_per_axis(interpolation), output.rank() - 2) *
         static_cast<double>(output.count());
}

template <>
Description describe(const GridSample& sample) {
  constexpr std::array kInterpolations = {"linear", "nearest", "cubic"};
  constexpr std::array kPaddings = {"zeros", "border", "reflection"};
  return {"grid_sample",
          message("{}, {}{}", kInterpolations.at(static_cast<int>(sample.interpolation)),
                  kPaddings.at(static_cast<int>(sample.padding)),
                  sample.align_corners ? ", corners meet" : "")};
}

template <>
std::vector<TensorInfo> infer(const GridSample& /*sample*/, Operands inputs) {
  require_input_count(inputs, 2, 2);
  const Operand& images = inputs[0];
  const Operand& grid = inputs[1];
  const int rank = images.rank();
  require_rank(images, "the input", 3, 2 + sampling::kMaxGridAxes);
  require_type(images, "the input", {DataType::F32, DataType::F16});
  require_rank(grid, "the grid", rank, rank);
  require_type(grid, "the grid", {DataType::F32, DataType::F16});
  Shape points = grid.shape;
  points[0] = images.shape[0];
  points[-1] = rank - 2;
  require_shape(grid, "the grid", points);
  Shape output = images.shape;
  for (int axis = 2; axis < rank; ++axis) {
    require(images.shape[axis] >= 1 && images.shape[axis] <= sampling::kMaxSide,
            "the input has shape {}; expected sides from 1 to {}", images.shape,
            sampling::kMaxSide);
    output[axis] = points[axis - 1];
  }
  return {{images.type, output}};
}

template <>
void reference(const GridSample& sample, Views inputs, Views outputs) {
  const int axes = inputs[0].info.rank() - 2;
  for_each_index(outputs[0].info.shape, [&](const Dims& index) {
    Dims point = index;
    for (int axis = 0; axis < axes; ++axis) point[axis + 1] = index[axis + 2];
    double positions[sampling::kMaxGridAxes] = {};
    for (int axis = 0; axis < axes; ++axis) {
      point[-1] = axes - 1 - axis;
      positions[axis] =
          sampling::position_of(sample, real_at(inputs[1], point), inputs[0].info.shape[axis + 2]);
    }
    const bool has_nan = std::ranges::any_of(positions, [](double at) { return std::isnan(at); });
    store_real(outputs[0], index,
               has_nan ? NAN : sampling::interpolate(sample, inputs[0], positions, index, 2));
  });
}

}  // namespace weft
