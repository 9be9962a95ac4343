#include <algorithm>

#include "compute/arithmetic.hpp"
#include "kernels_neon/copy/shuffle_pattern.hpp"

namespace weft::cpu {
namespace {

// How some loops lie on one side: in `pieces` that are far apart, each of which spans `bytes`.
struct Spread {
  std::int64_t bytes;
  std::int64_t pieces = 1;

  std::int64_t vectors(std::int64_t vector_bytes) const {
    return pieces * ceil_div(bytes, vector_bytes);
  }
};

Spread spread_of(Move& cell, Side side, std::int64_t vector_bytes) {
  std::ranges::sort(cell.loops, {}, [&](const Loop& loop) { return std::abs(loop.*side); });
  Spread spread{cell.unit};
  for (const Loop& loop : cell.loops) {
    const std::int64_t stride = std::abs(loop.*side);
    if (stride <= round_up(spread.bytes, vector_bytes)) {
      spread.bytes += (loop.extent - 1) * stride;
    } else {
      spread.pieces *= loop.extent;
    }
  }
  return spread;
}

// What `steps` of the form's row do.
Move cell_of(const Form& form, std::int64_t steps) {
  Move cell{form.move.input, form.move.unit, 0, 0, form.within};
  cell.loops.push_back(form.move.loops[0].by(1, steps));
  return cell;
}

// Whether whole vectors, away from a row's ends, reach no further than into the next step.
bool stays_in_row(const Loop& row, std::int64_t steps, const Move& cell, Spread from, Spread to,
                  const Shuffle& shuffle) {
  if (to.bytes * to.pieces != cell.bytes()) return false;
  if (steps == row.extent) return true;
  const bool dense =
      to.bytes == steps * row.to && round_up(to.bytes, shuffle.vector_bytes) - to.bytes <= row.to;
  return dense && (from.pieces > 1 || shuffle.window_bytes - from.bytes <= std::abs(row.from));
}

// Without masks, a part of a vector goes through the stack, and reading it from there stalls.
double cost_of_ends(Spread from, Spread to, const Shuffle& shuffle) {
  constexpr double kPartialLoad = 40;
  constexpr double kPartialStore = 10;
  return (from.pieces == 1 && from.bytes < shuffle.window_bytes ? kPartialLoad : 0) +
         (to.bytes % shuffle.vector_bytes != 0 ? kPartialStore * static_cast<double>(to.pieces)
                                               : 0);
}

// Whether stores take turns between pieces of the output, and some start within a word.
bool splits_words(const Form& form, std::int64_t steps, Spread to) {
  std::int64_t starts = form.move.to | steps * form.move.loops[0].to;
  for (const Loop& loop : form.within) starts |= loop.to > to.bytes ? loop.to : 0;
  return to.pieces > 1 && starts % sizeof(std::uint32_t) != 0;
}

std::optional<double> cost_of(const Form& form, std::int64_t steps, const Shuffle& shuffle) {
  const Loop& row = form.move.loops[0];
  Move cell = cell_of(form, steps);
  const Spread from = spread_of(cell, &Loop::from, shuffle.window_bytes);
  const Spread to = spread_of(cell, &Loop::to, shuffle.vector_bytes);
  const std::int64_t windows = from.vectors(shuffle.window_bytes);
  const std::int64_t stores = to.vectors(shuffle.vector_bytes);
  if (windows > Pattern::kMaxWindows || stores > shuffle.most_stores()) return {};
  if (shuffle.kernels[windows - 1][stores - 1] == nullptr) return {};
  if (!shuffle.masks && !stays_in_row(row, steps, cell, from, to, shuffle)) return {};
  // With masks, each window after the second adds a look-up or a blend to each store.
  const std::int64_t blends = stores * std::max<std::int64_t>(windows - 2, 0);
  const double picking = shuffle.masks
                             ? static_cast<double>(blends) / 2
                             : static_cast<double>(windows * stores) * shuffle.window_cost;
  const double waiting = splits_words(form, steps, to) ? shuffle.split_word_cost : 0;
  const auto overhang = static_cast<double>(stores * shuffle.vector_bytes - cell.bytes());
  const double accesses = static_cast<double>(windows) +
                          static_cast<double>(stores) * (1 + waiting) + picking +
                          overhang * shuffle.overhang_cost;
  const std::int64_t row_bytes = row.extent * form.step_bytes();
  const double ends = shuffle.masks ? 0 : cost_of_ends(from, to, shuffle);
  return cost_per_byte(row_bytes, ceil_div(row.extent, steps), accesses, shuffle.vector_bytes) +
         ends / static_cast<double>(row_bytes);
}

// The numbers of steps that fill whole vectors on a side, and those that cut the row evenly
// instead.
std::vector<std::int64_t> steps_to_try(const Loop& row, const Shuffle& shuffle) {
  std::vector<std::int64_t> all;
  const auto add = [&](std::int64_t steps) {
    if (std::ranges::find(all, steps) == all.end()) all.push_back(steps);
  };
  // Several windows that ascend, in a row that descends, defeat the prefetchers.
  const int most = row.from < 0 ? 1 : std::min(shuffle.most_stores(), Shuffle::kTableWindows);
  for (std::int64_t vectors = 1; vectors <= most; ++vectors) {
    for (const std::int64_t stride : {row.to, std::abs(row.from)}) {
      const std::int64_t fitting =
          vectors * shuffle.vector_bytes / std::max<std::int64_t>(stride, 1);
      const std::int64_t steps = std::clamp<std::int64_t>(fitting, 1, row.extent);
      add(steps);
      add(ceil_div(row.extent, ceil_div(row.extent, steps)));
    }
  }
  return all;
}

// Where other loops read the gaps of a row's source, that must stay in the first-level cache.
// Measured on Zen 4.
void limit_revisited_row(Form& form) {
  constexpr std::int64_t kLongestSource = 24 << 10;
  constexpr std::int64_t kPieceOfSource = 2 << 10;
  const Loop row = form.move.loops[0];
  const std::int64_t pitch = std::abs(row.from);
  const auto in_gaps = [&](const Loop& loop) { return std::abs(loop.from) < pitch; };
  const bool revisited =
      row.extent * pitch > kLongestSource && std::ranges::any_of(form.move.loops, in_gaps);
  const std::int64_t steps =
      revisited ? kPieceOfSource / pitch : Form::kRowBytes / form.step_bytes();
  form.limit_row(std::max(steps, 4 * form.pattern->steps) * form.step_bytes());
}

struct Choice {
  double cost;
  Form form = {};
  const Shuffle* shuffle = nullptr;
  std::int64_t steps = 0;
};

// Tries each loop as the row.
void improve(Choice& best, Move move, const Shuffle& shuffle) {
  const std::int64_t lane = shuffle.lane_bytes;
  const auto in_lanes = [&](const Loop& loop) { return (loop.from | loop.to) % lane == 0; };
  if (shuffle.vector_bytes == 0 || move.run_bytes() % lane != 0) return;
  move = widened(move, std::max(move.unit, lane));
  if (!std::ranges::all_of(move.loops, in_lanes)) return;
  for (std::size_t row = move.run_bytes() > move.unit ? 1 : 0; row < move.loops.size(); ++row) {
    for (const Nesting nesting : {Nesting::EITHER_SIDE, Nesting::IN_OUTPUT}) {
      const Form form = nested_in(move, row, nesting);
      if (form.step_bytes() > shuffle.most_stores() * shuffle.vector_bytes) continue;
      for (const std::int64_t steps : steps_to_try(form.move.loops[0], shuffle)) {
        const std::optional<double> cost = cost_of(form, steps, shuffle);
        if (cost && *cost < best.cost) best = {*cost, form, &shuffle, steps};
      }
    }
  }
}

}  // namespace

std::optional<Form> shuffle_form(const Move& move, const CopyKernels& kernels, double cost) {
  Choice best{cost};
  for (const Shuffle* shuffle : kernels.shuffles) improve(best, move, *shuffle);
  if (best.shuffle == nullptr) return {};
  Form& form = best.form;
  if (!set_shuffle(form, *best.shuffle, {cell_of(form, best.steps)}, best.steps)) {
    return {};
  }
  limit_revisited_row(form);
  return form;
}

}  // namespace weft::cpu
