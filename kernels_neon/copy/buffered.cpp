#include "kernels_neon/copy/buffered.hpp"

#include <algorithm>

namespace weft::cpu {
namespace {

// All measured on Zen 5.
constexpr std::int64_t kRunBytes = 512;
constexpr std::int64_t kBlockBytes = 16 << 10;
constexpr int kWays = 8;
// From here on, wide units in whole lines do better in rows that prefetch the next.
constexpr std::int64_t kLeastFetchedBytes = 24 << 20;

// A run has half of `kRunBytes` at least, and is padded by less than two lines.
constexpr std::int64_t kBufferBytes = kBlockBytes + kBlockBytes / (kRunBytes / 2) * 2 * kCacheLine;

Side opposite(Side side) { return side == &Loop::from ? &Loop::to : &Loop::from; }

// Moves within `form` the loops that are dense on one side, for up to `bytes`.
void take_run(Form& form, Side side, std::int64_t bytes) {
  for (std::int64_t run = form.move.unit; 2 * run <= bytes; run *= form.within.back().extent) {
    const std::optional<std::size_t> next = form.move.find_loop(side, run);
    if (!next) return;
    form.cut(*next, bytes / run);
    form.within.push_back(form.move.take_loop(*next));
  }
}

// Of the lines on `side` that make up one line of the other, the most in one set of the cache.
int crowding(const Move& move, Side side) {
  constexpr int kSets = 64;
  Form form{move};
  take_run(form, opposite(side), kCacheLine);
  std::vector<std::int64_t> offsets = offsets_of(form.within, side);
  std::ranges::sort(offsets);
  int counts[kSets] = {};
  std::uint64_t previous = UINT64_MAX;
  for (const std::int64_t offset : offsets) {
    const std::uint64_t line = static_cast<std::uint64_t>(offset) / kCacheLine;
    if (line != previous) ++counts[line % kSets];
    previous = line;
  }
  return std::ranges::max(counts);
}

// Null for neither. Crowded loads cost less than crowded stores, and little if they are whole
// lines.
Side side_to_buffer(const Move& move, std::int64_t square_bytes) {
  const bool is_wide = move.unit >= 4 && square_bytes >= kCacheLine;
  if (move.bytes() <= kBlockBytes || (is_wide && move.bytes() >= kLeastFetchedBytes))
    return nullptr;
  const int stores = crowding(move, &Loop::to);
  if (stores > kWays) return &Loop::to;
  const bool loads = crowding(move, &Loop::from) > kWays && (!is_wide || stores >= kWays / 2);
  return loads ? &Loop::from : nullptr;
}

void run_steps(const std::vector<Step>& steps, const std::byte* from, std::byte* to) {
  for (const Step& step : steps) step.run(from, to, {0, step.row_count()});
}

}  // namespace

void BufferedSteps::run(const Block& block) const {
  alignas(kCacheLine) std::byte buffer[kBufferBytes];
  for (std::int64_t layer = 0; layer < block.layers.extent; ++layer) {
    for (std::int64_t row = 0; row < block.rows.extent; ++row) {
      run_steps(fill, block.from + layer * block.layers.from + row * block.rows.from, buffer);
      run_steps(drain, buffer, block.to + layer * block.layers.to + row * block.rows.to);
    }
  }
}

std::optional<Form> buffered_form(const Move& move, std::int64_t square_bytes,
                                  const CopyKernels& kernels) {
  const Side side = side_to_buffer(move, square_bytes);
  if (side == nullptr) return {};
  Form form{move};
  take_run(form, side, kRunBytes);
  const std::size_t run_loops = form.within.size();
  if (2 * form.step_bytes() < kRunBytes) return {};
  take_run(form, opposite(side), kBlockBytes / form.step_bytes() * move.unit);

  // In the buffer, the runs lie an odd number of lines apart.
  Move fill{move.input, move.unit, 0, 0, form.within};
  Move drain = fill;
  std::int64_t stride = move.unit;
  for (std::size_t i = 0; i < form.within.size(); stride *= form.within[i++].extent) {
    if (i == run_loops) stride = (ceil_div(stride, kCacheLine) | 1) * kCacheLine;
    fill.loops[i].to = drain.loops[i].from = stride;
  }
  form.buffered = std::make_shared<const BufferedSteps>(BufferedSteps{
      plan_steps({simplified(fill)}, kernels), plan_steps({simplified(drain)}, kernels)});
  form.move.loops.insert(form.move.loops.begin(), Loop{});
  form.name = "buffered transposes";
  return form;
}

}  // namespace weft::cpu
