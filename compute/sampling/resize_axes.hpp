// What the options of a resize come to along each axis.
#pragma once

#include <optional>

#include <weft/operators/resize.hpp>

namespace weft::sampling {

struct ResizedAxis {
  int axis;
  std::int64_t from;
  std::int64_t to = 0;
  std::optional<float> scale = {};  // Unless it is simply `to` over `from`.
  float start = 0;                  // Of the region.
  float end = 1;

  bool is_unchanged() const {
    return to == from && scale.value_or(1) == 1 && start == 0 && end == 1;
  }
};

// The axes that `resize` lists, in ascending order. Throws on options that do not fit `shape`.
std::vector<ResizedAxis> resized_axes(const Resize& resize, const Shape& shape);

// Whether one kernel resizes tensors of this type.
bool is_resized_directly(DataType type);

}  // namespace weft::sampling
