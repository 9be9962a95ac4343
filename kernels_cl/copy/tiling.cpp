#include "kernels_cl/copy/tiling.hpp"

#include <algorithm>
#include <map>

namespace weft::opencl {
namespace {

Range overlap(Range one, Range other) {
  return {std::max(one.begin, other.begin), std::min(one.end, other.end)};
}

// The positions of `range` that lie in its first block.
std::int64_t in_first_block(Range range, const Track& track) {
  return std::min(range.size(), track.block - (track.first + range.begin) % track.block);
}

// Ranges with the same key have the same span.
std::vector<std::int64_t> key_of(const Line& line, Range range) {
  std::vector<std::int64_t> key{range.size(), in_first_block(range, line.to)};
  for (const Piece& piece : line.pieces) {
    const Range part = overlap(piece.positions, range);
    if (part.size() <= 0)
      key.push_back(-1);
    else
      key.insert(key.end(),
                 {part.begin - range.begin, part.size(), in_first_block(part, piece.from)});
  }
  return key;
}

// In elements: the range's first position, and the first that has a source.
Corner corner_of(const Line& line, Range range) {
  for (const Piece& piece : line.pieces) {
    if (const Range part = overlap(piece.positions, range); part.size() > 0)
      return {piece.from.offset(part.begin), line.to.offset(range.begin)};
  }
  return {0, line.to.offset(range.begin)};
}

// Whether tiles must end where a block of `track` does. Each that straddled two of many long blocks
// would need tables of its own, and the two ends of a huge one are too far apart for their offsets.
bool cuts_tiles(const Track& track, std::int64_t length, std::int64_t extent, std::int64_t unit) {
  constexpr std::int64_t kMostShapes = 16;
  constexpr std::int64_t kHugeBytes = 1 << 30;
  return track.block > extent &&
         (std::min(extent, length / track.block) > kMostShapes ||
          track.block * std::abs(track.stride_in_block) * unit > kHugeBytes);
}

// `inner`, repeated over each `extent` positions of `line`.
Tiling extended(const Tiling& inner, const Line& line, std::int64_t extent, std::int64_t unit) {
  Tiling outer;
  std::map<std::vector<std::int64_t>, std::size_t> first_shapes;
  const Track& blocked = line.to.block > 1 ? line.to : line.pieces[0].from;
  const bool cut = cuts_tiles(blocked, line.length, extent, unit);
  for (Range range{0, 0}; range.end < line.length;) {
    range = {range.end, std::min(range.end + extent, line.length)};
    if (cut) range.end = range.begin + in_first_block(range, blocked);
    const auto [known, is_new] = first_shapes.try_emplace(key_of(line, range), outer.shapes.size());
    if (is_new) {
      const Span span = span_of(line, range, unit);
      for (const TileShape& shape : inner.shapes) outer.shapes.emplace_back(shape).push_back(span);
    }
    const auto [from, to] = corner_of(line, range);
    for (const auto& [corner, shape] : inner.tiles)
      outer.tiles.push_back(
          {{corner.from + from * unit, corner.to + to * unit}, known->second + shape});
  }
  return outer;
}

}  // namespace

Span span_of(const Line& line, Range range, std::int64_t unit) {
  const Corner corner = corner_of(line, range);
  Span span{std::vector<std::optional<std::int64_t>>(range.size()), {}};
  for (std::int64_t at = range.begin; at < range.end; ++at)
    span.to.push_back((line.to.offset(at) - corner.to) * unit);
  for (const Piece& piece : line.pieces) {
    const Range part = overlap(piece.positions, range);
    for (std::int64_t at = part.begin; at < part.end; ++at)
      span.from[at - range.begin] = (piece.from.offset(at) - corner.from) * unit;
  }
  return span;
}

Tiling cut_into_tiles(const std::vector<Line>& lines, const std::vector<std::int64_t>& extents,
                      std::int64_t unit) {
  Tiling tiling{{TileShape{}}, {Tile{}}};
  for (std::size_t i = 0; i < lines.size(); ++i)
    tiling = extended(tiling, lines[i], extents[i], unit);
  return tiling;
}

}  // namespace weft::opencl
