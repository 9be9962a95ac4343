#include "kernels_neon/copy/ends.hpp"

#include <algorithm>
#include <bit>

#include "compute/arithmetic.hpp"
#include "kernels_neon/built_isas.hpp"
#include "kernels_neon/copy/border.hpp"
#include "kernels_neon/copy/shuffle_pattern.hpp"

namespace weft::cpu {
namespace {

// Only AVX2's kernels do, so other builds leave all this out.
bool writes_ends(const Form& form) { return is_built(Isa::AVX2) && form.ends; }

const Lane* lane_at(const std::vector<Lane>& lanes, std::int64_t to) {
  const auto found = std::ranges::find(lanes, to, &Lane::to);
  return found == lanes.end() ? nullptr : &*found;
}

// What a row and its borders write near the row's ends, byte by byte.
class EndPlanner {
 public:
  EndPlanner(const Form& form, const std::vector<Move>& borders, std::uint64_t fill)
      : row_(form.move.loops[0]),
        shape_(*form.ends),
        pieces_(offsets_of(shape_.pieces > 1 ? form.within : std::vector<Loop>{}, &Loop::to)),
        borders_(lanes_of(borders, 1)),
        fill_(fill) {
    Move outermost{form.move.input, form.move.unit, 0, 0, form.within};
    const std::int64_t steps = ceil_div(shape_.piece_bytes, row_.to);
    outermost.loops.push_back(row_.by(1, steps));
    outermost.loops.push_back(row_.by(row_.extent - steps, 2));
    lanes_ = lanes_of({outermost}, 1);
    lanes_.insert(lanes_.end(), borders_.begin(), borders_.end());
  }

  // Nothing unless the ends can do all of the borders. The tail also does the row's last `steps`,
  // or else those are set to zero.
  std::optional<Border> plan(std::int64_t& steps) const {
    const std::int64_t length = row_.extent * row_.to;
    std::int64_t before = 0;
    std::int64_t after = 0;
    while (lane_at(borders_, -before - 1) != nullptr) ++before;
    while (lane_at(borders_, length + after) != nullptr) ++after;
    const auto is_at_an_end = [&](const Lane& lane) {
      return is_in_a_piece(lane.to + before, before) || is_in_a_piece(lane.to - length, after);
    };
    if (!std::ranges::all_of(borders_, is_at_an_end)) return {};
    if (after + steps * row_.to > shape_.piece_bytes) steps = 0;
    if (borders_.empty() && steps == 0) return {};
    Border border;
    if (before > 0 && !set_end(border.head, -before, bytes_for(before))) return {};
    const std::int64_t bytes = bytes_for(after + steps * row_.to);
    if (!set_end(border.tail, length + after - bytes, bytes)) return {};
    return border;
  }

 private:
  bool is_in_a_piece(std::int64_t to, std::int64_t bytes) const {
    return std::ranges::any_of(
        pieces_, [&](std::int64_t piece) { return to >= piece && to < piece + bytes; });
  }

  // What a store shares with its neighbour slows both down.
  std::int64_t bytes_for(std::int64_t needed) const {
    return std::bit_ceil<std::uint64_t>(
        std::max<std::int64_t>(needed, std::min(shape_.piece_bytes, End::kWordBytes)));
  }

  bool set_end(End& end, std::int64_t to, std::int64_t bytes) const {
    if (bytes > shape_.piece_bytes) return false;
    end = {.bytes = static_cast<int>(bytes), .to = to};
    std::vector<std::pair<std::int64_t, int>> sources;  // Of each byte that is not a fill.
    for (int byte = 0; byte < shape_.pieces * bytes; ++byte) {
      const Lane* lane = lane_at(lanes_, pieces_[byte / bytes] + to + byte % bytes);
      if (lane == nullptr || (lane->fills && !shape_.fills)) return false;
      if (lane->fills) {
        end.fill[byte] = static_cast<std::uint8_t>(fill_ >> byte % sizeof(fill_) * 8);
      } else {
        sources.emplace_back(lane->from, byte);
      }
    }
    std::ranges::sort(sources);
    for (auto& indices : end.indices) std::ranges::fill(indices, End::kNothing);
    // A later window would read past all that the row reads.
    const std::int64_t latest =
        std::ranges::max(lanes_, {}, &Lane::from).from + 1 - End::kWindowBytes;
    int count = 0;
    for (const auto& [from, byte] : sources) {
      if (count == 0 || from >= end.windows[count - 1] + End::kWindowBytes) {
        if (count == shape_.windows) return false;
        end.windows[count++] = std::min(from, latest);
      }
      end.indices[count - 1][byte] = static_cast<std::uint8_t>(from - end.windows[count - 1]);
    }
    return true;
  }

  Loop row_;
  End::Shape shape_;
  std::vector<std::int64_t> pieces_;  // Where each starts in the output.
  std::vector<Lane> borders_;
  std::vector<Lane> lanes_;  // Those of the borders too.
  std::uint64_t fill_;
};

std::optional<Border> ends_for(Form& form, const std::vector<Move>& borders, std::uint64_t fill) {
  Loop& row = form.move.loops[0];
  std::int64_t steps = row.extent % form.tile_steps;
  if (borders.empty() && steps == 0) return {};
  std::optional<Border> border = EndPlanner(form, borders, fill).plan(steps);
  if (border) row.extent -= steps;
  return border;
}

}  // namespace

std::optional<Border> take_ends(Form& form, std::vector<Move>& moves, std::uint64_t fill) {
  if (!writes_ends(form)) return {};
  std::vector<Move> borders;
  std::vector<Move> others{moves[0]};
  for (const Move& move : std::span(moves).subspan(1)) {
    const std::optional<Move> share =
        share_of_row(form.move, std::span(form.move.loops).subspan(1), move);
    share && share->bytes() <= End::kBytes ? borders.push_back(*share) : others.push_back(move);
  }
  std::optional<Border> border = ends_for(form, borders, fill);
  if (border) moves = std::move(others);
  return border;
}

Border take_tail(Form& form) {
  return writes_ends(form) ? ends_for(form, {}, 0).value_or(Border{}) : Border{};
}

}  // namespace weft::cpu
