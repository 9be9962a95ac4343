// Candidates of all competing classes are visited together, the best first, and ranked only as far
// as needed: a detector that wants a hundred boxes of a million scores sorts a few hundred.
#include "kernels_neon/detection/conversion.hpp"
#include "kernels_neon/detection/kept_boxes.hpp"
#include "kernels_neon/detection/ranking.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using namespace detection;

WEFT_INLINE std::int64_t least_of(std::int64_t a, std::int64_t b) { return a < b ? a : b; }

struct Tally {
  std::int32_t seen;
  std::int32_t kept;
};

// The offsets of the parts of the scratch that follow the ranking.
struct Parts {
  std::int64_t kept;
  std::int64_t tallies;
  std::int64_t end;

  explicit Parts(const Contest& contest)
      : kept(Ranking<std::int32_t>::bytes(contest.columns.size() * contest.length)),
        tallies(kept + KeptBoxes::bytes(contest.limit)),
        end(tallies + contest.columns.size() * sizeof(Tally)) {}
};

// Column after column. If they are interleaved in memory, a band of rows serves them all from L1.
void read_scores(const SuppressionCall& call, const Contest& contest, std::int32_t* keys) {
  const Lists& lists = call.plan.scores;
  const Steps& steps = lists.steps;
  const std::int64_t band = steps.item == 1 || contest.columns.size() == 1 ? contest.length : 64;
  with_narrow_element(lists.coding.bytes, [&]<class Element>(Element /*element*/) {
    const Element* first = static_cast<const Element*>(call.scores) +
                           steps.at(contest.image, contest.columns.begin, 0);
    for (std::int64_t row = 0; row < contest.length; row += band) {
      for (std::int64_t column = 0; column < contest.columns.size(); ++column) {
        read_keys(lists.coding, first + column * steps.inner + row * steps.item, steps.item,
                  least_of(band, contest.length - row), keys + column * contest.length + row);
      }
    }
  });
}

// False if the box is too small to take part.
WEFT_INLINE bool read_candidate(const SuppressionCall& call, std::int64_t image, Survivor which,
                                Candidate& candidate) {
  const SuppressionPlan& plan = call.plan;
  float buffer[4];
  const float* box = reals_at(plan.box_storage, call.boxes,
                              plan.boxes.at(image, which.column, which.box), 4, buffer);
  using Corner = Vector<float, 2>;
  auto first = load<Corner>(box);
  auto second = load<Corner>(box + 2);
  if (plan.centered) {
    const Corner half = second * 0.5F;
    second = first + half;
    first -= half;
  }
  const Corner size = second - first + plan.extra_pixel;
  const bool large_enough = size[0] >= plan.min_size && size[1] >= plan.min_size;
  if (plan.min_size > 0 && !large_enough) return false;

  const Corner low = second < first ? second : first;
  const Corner high = (second < first ? first : second) + plan.extra_pixel;
  const std::int32_t group = plan.labels == Labels::SEPARATE_BOXES
                                 ? call.labels[image * plan.scores.length + which.box]
                                 : which.column;
  candidate = {low[0], low[1], high[0], high[1], group};
  if (!__builtin_isfinite(candidate.area())) candidate = {0, 0, 0, 0, group};
  return true;
}

// Exporters keep classes apart by moving their boxes far from each other, and then suppress them as
// one. Strips pay only for many boxes of one group that are narrow beside the span of all.
void consider_strips(const SuppressionCall& call, const Contest& contest,
                     const Shortlist<std::int32_t>& best, KeptBoxes& kept) {
  constexpr std::int64_t kLeastBoxes = 1024;
  if (least_of(best.size, contest.limit) < kLeastBoxes || contest.columns.size() > 1 ||
      call.plan.labels == Labels::SEPARATE_BOXES) {
    return;
  }
  float left = __builtin_inff();
  float right = -left;
  float widest = 0;
  for (std::int64_t i = 0; i < best.size; ++i) {
    Candidate box;
    const Survivor which = {static_cast<std::int32_t>(contest.columns.begin), best.indices[i]};
    if (!read_candidate(call, contest.image, which, box)) continue;
    if (box.x1 < left) left = box.x1;
    if (box.x1 > right) right = box.x1;
    if (box.x2 - box.x1 > widest) widest = box.x2 - box.x1;
  }
  if (right - left > 8 * widest) kept.cut_into_strips(left, right);
}

std::int64_t suppress(const SuppressionCall& call, const Contest& contest, std::byte* scratch,
                      Survivor* survivors) {
  const SuppressionPlan& plan = call.plan;
  const std::int64_t total = contest.columns.size() * contest.length;
  if (total == 0 || contest.limit == 0) return 0;
  const Parts parts(contest);
  const Ranking<std::int32_t> ranking(scratch, total);
  KeptBoxes kept(scratch + parts.kept, plan.iou_threshold);
  auto* tallies = reinterpret_cast<Tally*>(scratch + parts.tallies);
  __builtin_memset(tallies, 0, parts.end - parts.tallies);
  read_scores(call, contest, ranking.keys());

  const std::int64_t most = contest.columns.size() == 1 ? least_of(plan.candidates, total) : total;
  const auto length = static_cast<std::int32_t>(contest.length);
  std::int64_t count = 0;
  std::int64_t visited = 0;
  for (std::int64_t wanted = 2 * contest.limit + 64; visited < most; wanted *= 4) {
    const auto best = ranking.best(least_of(wanted, most), static_cast<std::int32_t>(plan.floor));
    if (visited == 0) consider_strips(call, contest, best, kept);
    for (; visited < best.size; ++visited) {
      const std::int32_t index = best.indices[visited];
      const std::int32_t column = index < length ? 0 : index / length;
      const Survivor which = {static_cast<std::int32_t>(contest.columns.begin + column),
                              index - column * length};
      Tally& tally = tallies[column];
      if (tally.seen++ >= plan.candidates || tally.kept == plan.per_class) continue;
      Candidate candidate;
      if (!read_candidate(call, contest.image, which, candidate) || kept.suppress(candidate)) {
        continue;
      }
      kept.add(candidate);
      ++tally.kept;
      survivors[count++] = which;
      if (count == contest.limit) return count;
    }
    if (best.size < wanted) break;
  }
  return count;
}

std::int64_t scratch_bytes(const Contest& contest) { return round_up(Parts(contest).end, 64); }

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::SuppressionKernels
weft::cpu::kernels_for<weft::cpu::SuppressionKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::scratch_bytes, WEFT_ISA::suppress};
}
