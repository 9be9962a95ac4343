#include <algorithm>
#include <utility>

#include "kernels_neon/copy/forms.hpp"

namespace weft::cpu {
namespace {

// `move` with as many dense loops of the output within a step as fit in a vector, if the next loop
// carries on densely: that one is the row.
std::optional<Form> as_dense_row(const Move& move, std::int64_t vector_bytes) {
  Form form{move};
  std::vector<Loop>& loops = form.move.loops;
  while (!loops.empty() && loops[0].to == form.step_bytes()) {
    const std::int64_t row_bytes = loops[0].extent * loops[0].to;
    if (row_bytes > vector_bytes || loops.size() == 1 || loops[1].to != row_bytes) return form;
    form.within.push_back(form.move.take_loop(0));
  }
  return {};
}

// Covers the source of each output lane with the fewest windows. Several windows stay within what
// the lanes span; a single one may be short.
std::optional<Pattern> cover_with_windows(const std::vector<std::int64_t>& sources,
                                          const Shuffle& shuffle) {
  const auto [lowest, highest] = std::ranges::minmax(sources);
  const std::int64_t end = highest + shuffle.lane_bytes;
  Pattern pattern;
  pattern.window_bytes = std::min<std::int64_t>(shuffle.vector_bytes, end - lowest);
  for (std::int64_t next = lowest; next < end; ++pattern.count) {
    if (pattern.count == Pattern::kMaxWindows) return {};
    const std::int64_t start = std::min(next, end - pattern.window_bytes);
    const std::int64_t first = std::exchange(next, end);
    pattern.offsets[pattern.count] = start;
    std::ranges::fill(pattern.indices[pattern.count], -1);
    for (std::size_t lane = 0; lane < sources.size(); ++lane) {
      if (sources[lane] >= start + pattern.window_bytes) {
        next = std::min(next, sources[lane]);
      } else if (sources[lane] >= first) {
        pattern.indices[pattern.count][lane] = (sources[lane] - start) / shuffle.lane_bytes;
      }
    }
  }
  return pattern;
}

// Where other loops read the gaps of a row's source, that must stay in the first-level cache.
// Measured on Zen 4.
void limit_revisited_row(Form& form) {
  constexpr std::int64_t kLongestSource = 24 << 10;
  constexpr std::int64_t kPieceOfSource = 2 << 10;
  const Loop row = form.move.loops[0];
  const std::int64_t pitch = std::abs(row.from);
  const auto in_gaps = [&](const Loop& loop) { return std::abs(loop.from) < pitch; };
  if (row.extent * pitch > kLongestSource && std::ranges::any_of(form.move.loops, in_gaps)) {
    form.limit_row(std::max(kPieceOfSource / pitch, 4 * form.pattern->steps) * row.to);
  } else {
    form.limit_row();
  }
}

std::optional<Form> with_shuffle(Move move, const Shuffle& shuffle) {
  const std::int64_t lane = shuffle.lane_bytes;
  const auto in_lanes = [&](const Loop& loop) { return loop.from % lane == 0; };
  if (shuffle.vector_bytes == 0 || move.run_bytes() % lane != 0) return {};
  move = widened(move, std::max(move.unit, lane));
  std::optional<Form> form = as_dense_row(move, shuffle.vector_bytes);
  if (!form || !std::ranges::all_of(move.loops, in_lanes)) return {};

  const Loop row = form->move.loops[0];
  const std::int64_t steps = std::min(shuffle.vector_bytes / row.to, row.extent);
  std::vector<Loop> lanes{{move.unit / lane, lane, lane}};
  lanes.insert(lanes.end(), form->within.begin(), form->within.end());
  lanes.push_back({steps, row.from, row.to});
  std::optional<Pattern> pattern = cover_with_windows(offsets_of(lanes, &Loop::from), shuffle);
  if (!pattern) return {};
  // Runs are as fast unless a shuffle does more of them than its windows cost.
  if (steps * row.to / move.run_bytes() <= pattern->count * shuffle.cost) return {};
  // Away from a row's ends, a short window is read whole, into the next step's source.
  if (shuffle.vector_bytes - pattern->window_bytes > std::abs(row.from) && steps < row.extent) {
    return {};
  }
  pattern->steps = steps;
  form->name = "shuffles";
  form->kernel = shuffle.of_windows[pattern->count - 1];
  form->pattern = std::make_shared<const Pattern>(*pattern);
  form->takes_border = true;
  limit_revisited_row(*form);
  return form;
}

}  // namespace

std::optional<Form> shuffle_form(const Move& move, const CopyKernels& kernels) {
  for (const Shuffle& shuffle : kernels.shuffles) {
    if (std::optional<Form> form = with_shuffle(move, shuffle)) return form;
  }
  return {};
}

}  // namespace weft::cpu
