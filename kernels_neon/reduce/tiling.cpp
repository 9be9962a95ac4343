#include "kernels_neon/reduce/tiling.hpp"

namespace weft::cpu {
namespace {

// All measured on Zen 4. Memory is read at full speed only in one stream, or in several of 32 KiB.
constexpr std::int64_t kStreamBytes = 32 << 10;
constexpr std::int64_t kBlockBytes = 256 << 10;
constexpr std::int64_t kUncachedBlockBytes = 1 << 20;
constexpr std::int64_t kStateBytes = 8 << 10;    // Of a matrix, beside the rows that stream past.
constexpr std::int64_t kStagedBytes = 12 << 10;  // Of short rows.
constexpr std::int64_t kTileTotals = 1024;       // Unless one matrix has more.
constexpr std::int64_t kRowFold = 32;
constexpr std::int64_t kUncachedRowFold = 128;
constexpr std::int64_t kBandRows = 8;
constexpr std::int64_t kThreadBytes = 128 << 10;  // Enough input to pay for waking a thread.
constexpr std::int64_t kTasksWanted = 32;

// The most columns whose states stay in the first-level cache.
std::int64_t cached_width(const Reducer& reducer) { return kStateBytes / reducer.state_bytes; }

// In vector operations per term. A vector with no neighbours waits for its own last result.
double folding_cost(std::int64_t fold, std::int64_t width, std::int64_t terms,
                    const Reducer& reducer) {
  constexpr std::int64_t kLatency = 3;
  const auto row_cost = [&](std::int64_t elements) {
    const std::int64_t vectors = ceil_div(elements, reducer.step);
    return vectors % kChains == 1 ? vectors - 1 + kLatency : round_up(vectors, kChains);
  };
  const std::int64_t length = std::min(terms, fold * kBlockDepth);
  const std::int64_t merged =
      ceil_div(width * reducer.total_bytes, reducer.step * reducer.element_bytes);
  const std::int64_t cost = length / fold * row_cost(fold * width) +
                            length % fold * row_cost(width) +
                            (fold > 1 ? kLatency * fold * merged : 0);
  return static_cast<double>(cost) / static_cast<double>(length);
}

// How many contiguous rows of `width` to treat as one.
std::int64_t column_fold(std::int64_t width, std::int64_t terms, const Reducer& reducer) {
  const auto cost = [&](std::int64_t fold) { return folding_cost(fold, width, terms, reducer); };
  std::int64_t best = 1;
  for (std::int64_t fold = 2; fold <= terms && fold * width <= cached_width(reducer); fold *= 2) {
    if (cost(fold) < cost(best)) best = fold;
  }
  return best;
}

void cut_rows(ReduceTiling& tiling, const Reducer& reducer, bool cached) {
  const std::int64_t block_bytes = cached ? kBlockBytes : kUncachedBlockBytes;
  const std::int64_t fold = cached ? kRowFold : kUncachedRowFold;
  const std::int64_t longest = kBlockDepth * reducer.step;
  const std::int64_t terms = tiling.run.extent;
  const std::int64_t row_bytes = terms * reducer.element_bytes;
  const std::int64_t rows = tiling.count.extent;
  const std::int64_t sweep = kChains * reducer.step;
  std::int64_t wanted = kChains;  // Each chain then follows one row from block to block.
  if (terms >= fold * (rows < kChains ? reducer.step : longest)) {
    tiling.fold = fold;
    wanted = 1;
  } else if (terms <= reducer.short_row && rows >= sweep) {
    tiling.short_rows = true;
    wanted = std::min(round_up(kStagedBytes / row_bytes, sweep), cached_width(reducer));
  } else if (terms <= longest) {
    wanted = std::min(round_up(block_bytes / row_bytes, kChains), kTileTotals);
  }
  tiling.count.size = std::min(wanted, rows);
  tiling.block_length = tiling.fold * longest;
}

void cut_columns(ReduceTiling& tiling, const Reducer& reducer, bool cached) {
  const std::int64_t width = tiling.width.extent;
  const std::int64_t row_bytes = width * reducer.element_bytes;
  const bool one_stream = tiling.run.input == width;
  const bool long_streams = !cached && tiling.run.extent > kBandRows;
  const std::int64_t widest =
      long_streams ? 2 * kStreamBytes / reducer.element_bytes : cached_width(reducer);
  const std::int64_t even = ceil_div(width, ceil_div(width, widest));
  tiling.width.size = std::min(round_up(even, kChains * reducer.step), width);
  if (long_streams && one_stream && row_bytes <= kStateBytes) tiling.band_rows = 1;
  if (one_stream) tiling.fold = column_fold(width, tiling.run.extent, reducer);
  tiling.block_length = tiling.fold * kBlockDepth;

  const std::int64_t length = std::clamp<std::int64_t>(tiling.run.extent, 1, tiling.block_length);
  const std::int64_t matrices =
      std::min(kTileTotals / (width * tiling.fold), kBlockBytes / (row_bytes * length));
  tiling.count.size = std::clamp<std::int64_t>(matrices, 1, tiling.count.extent);
}

}  // namespace

ReduceTiling::ReduceTiling(reduce::LoopNest nest, const Reducer& reducer, bool cached)
    : by_rows(nest.run.input == 1),
      run(nest.run),
      around_runs(std::move(nest.others)),
      band_rows(kBandRows) {
  if (nest.kept.iterations() == 0) return;
  if (!by_rows && nest.kept.innermost().input == 1) width = {nest.kept.take_innermost()};
  count = {nest.kept.take_innermost()};
  around_tiles = std::move(nest.kept);
  by_rows ? cut_rows(*this, reducer, cached) : cut_columns(*this, reducer, cached);
  tiles = width.pieces() * count.pieces() * around_tiles.iterations();

  const std::int64_t left_over = run.extent % fold;
  blocks_per_run = ceil_div(run.extent - left_over, block_length) + (left_over > 0 ? 1 : 0);
  blocks_per_run = std::max<std::int64_t>(blocks_per_run, 1);
  blocks = blocks_per_run * around_runs.iterations();

  const std::int64_t tile_bytes = width.size * count.size * reducer.element_bytes *
                                  std::max<std::int64_t>(run.extent, 1) * around_runs.iterations();
  parts = std::min({kTasksWanted / tiles, blocks, tile_bytes / kBlockBytes});
  parts = std::max<std::int64_t>(parts, 1);
  grain = ceil_div(kThreadBytes, tile_bytes / parts);
}

}  // namespace weft::cpu
