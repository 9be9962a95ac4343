#pragma once

#include <vector>

#include <weft/operators/box_transform.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// SSD's default boxes, as fractions of the image. For each of `min_sizes` a cell has a square of
/// that side; a square of side sqrt(min max) if there are `max_sizes`; and a box of the first
/// square's area for each distinct aspect ratio other than 1.
///
/// Input: a feature map [N, C, H, W] of any type, of which only the shape is used.
/// Output: f32 [H W A, 4], cell by cell, with A boxes each.
struct PriorBoxes {
  Dims image = {};                        ///< {height, width} in pixels; required.
  std::vector<float> min_sizes = {};      ///< In pixels; at least one.
  std::vector<float> max_sizes = {};      ///< None, or a greater one for each of `min_sizes`.
  std::vector<float> aspect_ratios = {};  ///< Width over height; positive.
  bool flip = true;                       ///< Follows each ratio with its reciprocal.
  bool clamp = false;                     ///< Holds each number of the output within [0, 1].
  std::array<float, 2> step = {0, 0};     ///< Pixels per cell along {y, x}; 0 means image / map.
  float offset = 0.5F;                    ///< Where in its cell a box is centred.
  BoxFormat format = BoxFormat::CENTER_SIZE;  ///< The default suits `SsdPostprocess`.
};

}  // namespace weft
#pragma GCC visibility pop
