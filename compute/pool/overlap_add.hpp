#pragma once

#include <weft/operators/overlap_add.hpp>

#include "compute/window.hpp"

namespace weft {

// The window that would read a `grid` of patches back: its input is the image, its output the grid.
// Its padding after an axis is negative where the image goes on past the patches.
Window patch_window(const OverlapAdd& op, const Shape& grid);

// What covers each position of each of three axes, which follow one another here. Position p has
// the offsets from `starts[p]` up to `starts[p + 1]`. A pixel is the sum of the elements of the
// patches that lie at an offset of its plane, plus one of its row, plus one of its column.
struct Coverage {
  Shape image;
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> offsets;
};

Coverage coverage_of(const OverlapAdd& op, const TensorInfo& patches);

}  // namespace weft
