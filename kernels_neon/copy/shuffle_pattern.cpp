#include "kernels_neon/copy/shuffle_pattern.hpp"

#include <algorithm>

namespace weft::cpu {
namespace {

// The least offset of `lanes` on one side, from `begin` on; INT64_MAX if there is none.
std::int64_t next_offset(const std::vector<Lane>& lanes, std::int64_t Lane::* side,
                         std::int64_t begin) {
  std::int64_t least = INT64_MAX;
  for (const Lane& lane : lanes) {
    if (lane.*side >= begin) least = std::min(least, lane.*side);
  }
  return least;
}

// Covers the sources with the fewest windows, which read nothing outside what those span. A fill
// needs the last unit of the last window.
bool set_windows(Pattern& pattern, std::vector<Lane> lanes, const Shuffle& shuffle) {
  const std::int64_t vector = shuffle.window_bytes;
  const bool fills = std::erase_if(lanes, [](const Lane& lane) { return lane.fills; }) > 0;
  const std::int64_t end = std::ranges::max(lanes, {}, &Lane::from).from + shuffle.lane_bytes;
  const auto add_window = [&](std::int64_t start) {
    if (!shuffle.masks && pattern.count > 0) start = std::min(start, end - vector);
    pattern.offsets[pattern.count++] = start;
    pattern.last_window_bytes = std::min(vector, end - start);
  };
  for (std::int64_t covered = INT64_MIN; covered < end && pattern.count <= Pattern::kMaxWindows;) {
    add_window(next_offset(lanes, &Lane::from, covered));
    covered = pattern.offsets[pattern.count - 1] + vector;
  }
  if (fills && pattern.last_window_bytes == vector) add_window(end);
  return pattern.count <= Pattern::kMaxWindows;
}

// Where a lane's source lies in the windows, in bytes.
std::int64_t place_of(const Lane& lane, const Pattern& pattern, std::int64_t vector_bytes) {
  if (lane.fills) return pattern.count * vector_bytes + lane.from;
  int window = 0;
  while (lane.from >= pattern.offsets[window] + vector_bytes) ++window;
  return window * vector_bytes + lane.from - pattern.offsets[window];
}

// Returns how many stores it takes, or zero if that is too many.
int set_stores(Pattern& pattern, const std::vector<Lane>& lanes, const Shuffle& shuffle) {
  const std::int64_t vector = shuffle.vector_bytes;
  const std::int64_t table_bytes = Shuffle::kTableWindows * vector;
  const std::uint64_t lane_bits = (1U << shuffle.lane_bytes) - 1;
  int count = 0;
  for (std::int64_t start = next_offset(lanes, &Lane::to, INT64_MIN); start != INT64_MAX;
       start = next_offset(lanes, &Lane::to, start + vector)) {
    if (count == shuffle.most_stores()) return 0;
    Pattern::Store& store = pattern.stores[count++];
    store.offset = start;
    for (const Lane& lane : lanes) {
      const std::int64_t at = lane.to - start;
      if (at < 0 || at >= vector) continue;
      store.bytes |= lane_bits << at;
      const std::int64_t place = place_of(lane, pattern, shuffle.window_bytes);
      store.indices[at / shuffle.lane_bytes] = place % table_bytes / shuffle.lane_bytes;
      store.later[at / shuffle.lane_bytes] = place < table_bytes ? 0 : UINT8_MAX;
    }
  }
  return count;
}

}  // namespace

std::vector<Lane> lanes_of(const std::vector<Move>& parts, std::int64_t lane_bytes) {
  std::vector<Lane> lanes;
  for (Move part : parts) {
    if (part.input == Move::kFill) part.from = -part.unit;
    part.loops.insert(part.loops.begin(), {part.unit / lane_bytes, lane_bytes, lane_bytes});
    const std::vector<std::int64_t> from = offsets_of(part.loops, &Loop::from);
    const std::vector<std::int64_t> to = offsets_of(part.loops, &Loop::to);
    for (std::size_t i = 0; i < to.size(); ++i) {
      lanes.push_back({part.from + from[i], part.to + to[i], part.input == Move::kFill});
    }
  }
  return lanes;
}

Form nested_in(const Move& move, std::size_t row, Nesting nesting) {
  Form form{move};
  const Loop around = form.move.take_loop(row);
  std::vector<Loop> outer{around};
  for (const Loop& loop : form.move.loops) {
    const bool in_source =
        nesting != Nesting::IN_OUTPUT && std::abs(loop.from) < std::abs(around.from);
    const bool in_output = nesting != Nesting::IN_SOURCE && loop.to < around.to;
    (in_source || in_output ? form.within : outer).push_back(loop);
  }
  form.move.loops = std::move(outer);
  return form;
}

bool set_shuffle(Form& form, const Shuffle& shuffle, const std::vector<Move>& parts,
                 std::int64_t steps, std::uint64_t fill) {
  std::int64_t bytes = 0;
  for (const Move& part : parts) bytes += part.bytes();
  if (bytes > shuffle.most_stores() * shuffle.vector_bytes) return false;
  const std::vector<Lane> lanes = lanes_of(parts, shuffle.lane_bytes);
  Pattern pattern{.steps = steps};
  if (std::ranges::any_of(lanes, &Lane::fills)) pattern.fill = fill << (64 - 8 * form.move.unit);
  const int stores = set_windows(pattern, lanes, shuffle) ? set_stores(pattern, lanes, shuffle) : 0;
  if (stores == 0) return false;
  if (shuffle.kernels[pattern.count - 1][stores - 1] == nullptr) return false;
  form.takes_border = Shuffle::takes_border(pattern.count, stores);
  form.masks = shuffle.masks;
  form.name = "shuffles";
  form.kernel = shuffle.kernels[pattern.count - 1][stores - 1];
  form.pattern = std::make_shared<const Pattern>(pattern);
  return true;
}

}  // namespace weft::cpu
