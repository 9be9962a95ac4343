// What the dimensions of an input's port say.
#pragma once

#include <algorithm>

#include <weft/graph.hpp>
#include <weft/model.hpp>

namespace weft {

inline bool has_open_dimensions(const Port& port) {
  return !std::ranges::all_of(port.dimensions, &std::string::empty);
}

// Whether `shape` has the extent of each dimension that is not open.
inline bool keeps_fixed_extents(const Port& port, const Shape& shape) {
  for (int axis = 0; axis < port.info.rank(); ++axis) {
    if (port.dimensions[axis].empty() && shape[axis] != port.info.shape[axis]) return false;
  }
  return true;
}

// As `Graph::input` takes them.
inline std::vector<Dimension> declared_dimensions(const Port& port) {
  std::vector<Dimension> dimensions;
  dimensions.reserve(port.info.rank());
  for (int axis = 0; axis < port.info.rank(); ++axis) {
    dimensions.emplace_back(port.dimensions[axis], port.info.shape[axis]);
  }
  return dimensions;
}

}  // namespace weft
