// Cuts a copy into tiles, and finds those that have the same shape.
#pragma once

#include <optional>
#include <vector>

#include "compute/copy/lines.hpp"

namespace weft::opencl {

// Where some positions of a line lie, in bytes from a tile's corner. Fills have no source.
struct Span {
  std::vector<std::optional<std::int64_t>> from;
  std::vector<std::int64_t> to;
};

// A span of each line.
using TileShape = std::vector<Span>;

// Where a tile lies in the two tensors, in bytes.
struct Corner {
  std::int64_t from;
  std::int64_t to;
};

struct Tile {
  Corner corner;
  std::size_t shape;
};

struct Tiling {
  std::vector<TileShape> shapes;
  std::vector<Tile> tiles;  // The first line varies fastest.
};

// For elements of `unit` bytes.
Span span_of(const Line& line, Range positions, std::int64_t unit);

// Tiles that have these extents, or less at the end of a line or of a long block.
Tiling cut_into_tiles(const std::vector<Line>& lines, const std::vector<std::int64_t>& extents,
                      std::int64_t unit);

}  // namespace weft::opencl
