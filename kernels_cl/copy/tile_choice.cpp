#include "kernels_cl/copy/tile_choice.hpp"

#include <algorithm>

#include "kernels_cl/copy/staging.hpp"

namespace weft::opencl {
namespace {

std::int64_t block_of(const Line& line) {
  return std::max(line.to.block, line.pieces[0].from.block);
}

bool has_whole_blocks(const Line& line) {
  const auto& [inside, from] = line.pieces[0];
  const std::int64_t block = block_of(line);
  return block > 1 && inside.size() == line.length && line.length % block == 0 &&
         (line.to.block > 1 ? line.to : from).first % block == 0;
}

// Leaves `line` a position for each block, and returns the line within one. A tile can then take
// just some rows of each block.
Line take_blocks(Line& line) {
  const std::int64_t block = block_of(line);
  const auto split = [&](Track& track) {
    const Track within{track.block > 1 ? track.stride_in_block : track.stride * track.step};
    track = track.block > 1 ? Track{track.stride, track.first / block}
                            : Track{track.stride, track.first, track.step * block};
    return within;
  };
  line.pieces[0].positions.end = line.length /= block;
  return {block, split(line.to), {{{0, block}, split(line.pieces[0].from)}}};
}

// The tiles of one block share cache lines, so they follow each other.
std::vector<Line> with_blocks_apart(std::vector<Line> lines) {
  for (std::size_t i = lines.size(); i-- > 0;) {
    if (!has_whole_blocks(lines[i])) continue;
    const Line within = take_blocks(lines[i]);
    lines.insert(lines.begin() + i, within);
  }
  return lines;
}

// At most `most`, in whole blocks if one fits, and such that the last tile is nearly as long.
std::int64_t even_extent(const Line& line, std::int64_t most) {
  if (most >= line.length) return line.length;
  const std::int64_t block = block_of(line) > most ? 1 : block_of(line);
  return round_up(ceil_div(line.length, ceil_div(line.length, most / block * block)), block);
}

// A tile from the middle of the source, which stands for all.
struct Sample {
  Sample(TileShape spans, std::int64_t unit) : shape(std::move(spans)) {
    const Staging staging(shape, unit);
    items = staging.items();
    element_cost = staging.traffic();
    for (const Span& span : shape) element_cost /= span.to.size();
  }

  std::int64_t extent(std::size_t line) const { return std::ssize(shape[line].to); }

  TileShape shape;
  std::int64_t items;
  double element_cost;
};

class Grower {
 public:
  Grower(const std::vector<Line>& lines, std::int64_t unit, std::int64_t items)
      : lines_(lines), unit_(unit), items_(items) {}

  // Grows a tile along whichever line makes its elements cheapest, for as long as it fits.
  Sample best_tile() const {
    TileShape element;
    for (const Line& line : lines_) element.push_back(middle_span(line, 1));
    Sample tile(element, unit_);
    while (std::optional<Sample> best = best_step(tile)) tile = *std::move(best);
    return tile;
  }

 private:
  Span middle_span(const Line& line, std::int64_t extent) const {
    const Range middle = line.pieces[line.pieces.size() / 2].positions;
    const std::int64_t begin =
        std::min((middle.begin + middle.end) / 2, line.length - extent) / extent * extent;
    return span_of(line, {begin, begin + extent}, unit_);
  }

  Sample resized(TileShape shape, std::size_t line, std::int64_t extent) const {
    shape[line] = middle_span(lines_[line], extent);
    return {std::move(shape), unit_};
  }

  // The tile with twice the extent, or a small block's, or with as much of that as fits.
  Sample grown(const Sample& tile, std::size_t line) const {
    constexpr std::int64_t kSmallBlock = 16;
    const std::int64_t now = tile.extent(line);
    const std::int64_t block = block_of(lines_[line]);
    const std::int64_t wanted = std::max(2 * now, block <= kSmallBlock ? block : 1);
    Sample larger = resized(tile.shape, line, std::min(wanted, lines_[line].length));
    if (larger.items <= items_ || tile.items > items_) return larger;
    const std::int64_t fitting =
        now + (larger.extent(line) - now) * (items_ - tile.items) / (larger.items - tile.items);
    const std::int64_t even = even_extent(lines_[line], fitting);
    return even > now ? resized(tile.shape, line, even) : larger;
  }

  std::optional<Sample> best_step(const Sample& tile) const {
    std::optional<Sample> best;
    for (std::size_t line = 0; line < lines_.size(); ++line) {
      if (tile.extent(line) == lines_[line].length) continue;
      Sample next = grown(tile, line);
      if (next.items > items_) continue;
      if (!best || next.element_cost < best->element_cost) best = std::move(next);
    }
    return best;
  }

  const std::vector<Line>& lines_;
  std::int64_t unit_;
  std::int64_t items_;
};

struct Choice {
  std::vector<Line> lines;
  std::vector<std::int64_t> extents;
  double element_cost;
};

// A short tile at a line's end takes as long as the others.
Choice choice_for(std::vector<Line> lines, std::int64_t unit, std::int64_t items) {
  const Sample tile = Grower(lines, unit, items).best_tile();
  Choice choice{std::move(lines), {}, tile.element_cost};
  for (const Line& line : choice.lines) {
    const std::int64_t extent = even_extent(line, tile.extent(choice.extents.size()));
    choice.extents.push_back(extent);
    choice.element_cost *= static_cast<double>(round_up(line.length, extent)) / line.length;
  }
  return choice;
}

// The cheaper of the tiles that take whole blocks and of those that need not.
Tiling cheapest_tiles(const std::vector<Line>& lines, std::int64_t unit, std::int64_t items) {
  Choice best = choice_for(lines, unit, items);
  if (std::ranges::any_of(lines, has_whole_blocks)) {
    Choice other = choice_for(with_blocks_apart(lines), unit, items);
    if (other.element_cost < best.element_cost) best = std::move(other);
  }
  return cut_into_tiles(best.lines, best.extents, unit);
}

}  // namespace

std::int64_t items_for(const Tiling& tiling, std::int64_t unit) {
  std::int64_t most = 0;
  for (const TileShape& shape : tiling.shapes) most = std::max(most, Staging(shape, unit).items());
  return most;
}

Tiling choose_tiles(std::vector<Line> lines, std::int64_t unit, std::int64_t items) {
  std::ranges::sort(lines, {}, [](const Line& line) { return std::abs(line.to.stride); });
  // A tile at a border may need more than the sample.
  for (std::int64_t room = items;; room = room * 7 / 8) {
    Tiling tiling = cheapest_tiles(lines, unit, room);
    if (room == 0 || items_for(tiling, unit) <= items) return tiling;
  }
}

}  // namespace weft::opencl
