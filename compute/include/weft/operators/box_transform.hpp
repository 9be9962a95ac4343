#pragma once

#include <array>

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// What the four numbers of a box mean. Both axes are treated alike, so y may come first, as in
/// TensorFlow, if it does so in every tensor and parameter.
enum class BoxFormat : std::uint8_t {
  CORNERS,      ///< (x1, y1, x2, y2).
  CENTER_SIZE,  ///< (centre x, centre y, width, height).
};

/// How corners relate to pixels.
enum class BoxConvention : std::uint8_t {
  TORCHVISION,      ///< Corners are points: width = x2 - x1, and an image ends at W.
  DETECTRON,        ///< Corners are pixels: width = x2 - x1 + 1, and an image ends at W - 1.
  COMPUTE_LIBRARY,  ///< As `DETECTRON`, but a decoded x2 and y2 keep the extra pixel.
};

/// Moves and resizes boxes by predicted deltas. Along x, with w and c the box's width and centre:
/// c' = c + w dx / weights[0], and w' = w exp(min(dw / weights[2], clip)).
///
/// Inputs: boxes [R, 4], or rois [R, 5] whose first column is ignored; deltas [R, 4 K], holding
/// (dx, dy, dw, dh) for each of K classes, or [N, R, 4 K] for N images that share the boxes. Boxes
/// are f32, f16 or quantised to 8 or 16 bits; deltas are f32, f16 or quantised to 8 bits.
/// Output: corners, with the deltas' shape and the boxes' type and quantisation. Every target gives
/// the same bits. A NaN makes both coordinates of its axis NaN, or the zero point if quantised.
struct BoxTransform {
  std::array<float, 4> weights = {1, 1, 1, 1};  ///< Divide (dx, dy, dw, dh); positive.
  float clip = 4.135166556742356F;  ///< The most that dw and dh count for: ln(1000 / 16).
  Dims image = {};  ///< {height, width}, divided by `scale`, to clamp to; by default no clamp.
  float scale = 1;  ///< Divides the boxes first; positive.
  bool apply_scale = false;  ///< Multiplies the result by `scale` again.
  BoxConvention convention = BoxConvention::TORCHVISION;  ///< How corners relate to pixels.
  BoxFormat format = BoxFormat::CORNERS;                  ///< Of the input boxes.
};

}  // namespace weft
#pragma GCC visibility pop
