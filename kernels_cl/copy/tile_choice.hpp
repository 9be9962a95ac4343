#pragma once

#include "kernels_cl/copy/tiling.hpp"

namespace weft::opencl {

// The work-items that the largest tile needs.
std::int64_t items_for(const Tiling& tiling, std::int64_t unit);

// Tiles for at most `items` work-items, whose elements lie in few, long runs on both sides.
Tiling choose_tiles(std::vector<Line> lines, std::int64_t unit, std::int64_t items);

}  // namespace weft::opencl
