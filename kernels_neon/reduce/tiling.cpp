#include "kernels_neon/reduce/tiling.hpp"

#include <bit>
#include <cstdlib>

namespace weft::cpu {
namespace {

// All measured on Zen 4. Memory is read at full speed only in one stream, or in several of 32 KiB.
// Prefetching gains a tenth there, and loses as much in the last cache.
constexpr std::int64_t kStreamBytes = 32 << 10;
constexpr std::int64_t kBlockBytes = 256 << 10;
constexpr std::int64_t kMostBlockBytes = 4 << 20;  // Of rows, if that leaves `kFewestBlocks`.
constexpr std::int64_t kFewestBlocks = 16;
constexpr std::int64_t kStateBytes = 16 << 10;  // Of a matrix, beside the rows that stream past.
constexpr std::int64_t kTileTotals = 1024;      // Unless one matrix has more.
constexpr std::int64_t kTileRowBytes = 8 << 10;
constexpr std::int64_t kBandRows = 8;
constexpr std::int64_t kThreadBytes = 128 << 10;  // Enough input to pay for waking a thread.
constexpr std::int64_t kTasksWanted = 32;

// Measured on Zen 3.
constexpr std::int64_t kBandBytes = 6 << 10;
constexpr std::int64_t kFoldedRowBytes = 2 << 10;
constexpr std::int64_t kFewestJoinedRows = 32;
constexpr std::int64_t kTinyRowBytes = 32;  // It takes many to pay for a tile's calls.

// Measured on Zen 5.
constexpr std::int64_t kOneStreamPrefetch = 6 << 10;
constexpr std::int64_t kRowsPrefetch = 2 << 10;
constexpr std::int64_t kBandPrefetch = 2 << 10;
constexpr std::int64_t kShortestStreamedBytes = 512;
constexpr std::int64_t kFewestTransposedRows = 16;
constexpr std::int64_t kShortestTransposedBytes = 9;  // Shorter rows do better sharing a vector.

std::int64_t power_of_two_within(std::int64_t limit) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(limit)));
}

// How many runs may be stacked, because each one's matrices continue those of the one before.
std::int64_t stackable_runs(const ReduceTiling& tiling) {
  const bool continued = tiling.runs.input == tiling.count.extent * tiling.count.input;
  return continued ? std::min(tiling.runs.extent, kBlockDepth) : 1;
}

// Gives a block about `wanted` matrices, or rows.
void cut_count(ReduceTiling& tiling, std::int64_t wanted) {
  tiling.count.size = std::clamp<std::int64_t>(wanted, 1, tiling.count.extent);
  if (tiling.fold > 1 || wanted < tiling.count.extent) return;
  tiling.runs.size =
      std::min(power_of_two_within(wanted / tiling.count.extent), stackable_runs(tiling));
}

// Longer rows are worth a vector each. So are the longest of these if they come from memory, which
// delivers several streams faster, unless an index makes their lanes dear to combine.
bool suits_transposing(const ReduceTiling& tiling, const Reducer& reducer, const Caches& caches) {
  const bool streams = caches.residence == Residence::MEMORY && !reducer.ordered;
  const std::int64_t vectors = kLongestTransposedRow - (streams ? 1 : 0);
  return reducer.transposed_rows != nullptr && tiling.fold == 1 && tiling.count.input > 0 &&
         tiling.count.size * tiling.runs.size >= kFewestTransposedRows &&
         tiling.run.extent * reducer.element_bytes >= kShortestTransposedBytes &&
         tiling.run.extent < vectors * reducer.step;
}

// Every block starts its streams anew, so those of a large input are larger.
void cut_rows(ReduceTiling& tiling, const Reducer& reducer, const Caches& caches) {
  const std::int64_t terms = tiling.run.extent;
  const std::int64_t row_bytes = terms * reducer.element_bytes;
  const std::int64_t rows = tiling.count.extent * tiling.around_tiles.iterations() *
                            tiling.runs.extent * tiling.around_runs.iterations();
  const std::int64_t block_bytes = std::clamp(power_of_two_within(rows * row_bytes / kFewestBlocks),
                                              kBlockBytes, kMostBlockBytes);
  const std::int64_t longest = reducer.longest_row;
  const bool chains_idle = tiling.count.extent * stackable_runs(tiling) < kChains &&
                           terms >= std::int64_t{2} * kChains * reducer.step;
  const std::int64_t pieces = power_of_two_within(2 * ceil_div(terms, longest) - 1);
  const bool pieces_line_up = pieces > 1 && terms % pieces == 0 && tiling.count.input == terms;
  std::int64_t wanted = kChains;  // Each chain then follows one row from block to block.
  if (pieces_line_up && !chains_idle && !reducer.ordered && 2 * row_bytes <= block_bytes) {
    tiling.fold = pieces;
    wanted = block_bytes / row_bytes;
  } else if (chains_idle || row_bytes >= kBlockBytes) {
    const std::int64_t most = std::min(block_bytes / (longest * reducer.element_bytes), longest);
    tiling.fold = std::clamp<std::int64_t>(pieces, kChains, most);
    wanted = 1;
  } else if (terms <= longest) {
    const bool long_streams = terms > reducer.step && block_bytes == kMostBlockBytes;
    const bool many = long_streams || row_bytes <= kTinyRowBytes;
    wanted =
        std::min(round_up(block_bytes / row_bytes, kChains), kTileTotals * (many ? kChains : 1));
  }
  tiling.block_length = tiling.fold * longest;
  cut_count(tiling, wanted);
  tiling.transposed = suits_transposing(tiling, reducer, caches);
}

// The most columns whose states stay in the first-level cache.
std::int64_t cached_width(const Reducer& reducer) { return kStateBytes / reducer.state_bytes; }

// In loads per term. The vectors left over from whole sweeps cost about one more.
double folding_cost(std::int64_t fold, std::int64_t width, std::int64_t terms,
                    const Reducer& reducer) {
  constexpr std::int64_t kMergeCost = 3;  // For each vector of totals.
  const auto row_cost = [&](std::int64_t elements) {
    const std::int64_t vectors = ceil_div(elements, reducer.step);
    return vectors % kChains == 0 ? vectors : vectors + 1;
  };
  const std::int64_t length = std::min(terms, fold * kBlockDepth);
  const std::int64_t totals =
      ceil_div(fold * width * reducer.total_bytes, reducer.step * reducer.element_bytes);
  const std::int64_t cost = length / fold * row_cost(fold * width) +
                            length % fold * row_cost(width) + kMergeCost * totals;
  return static_cast<double>(cost) / static_cast<double>(length);
}

// How many contiguous rows of `width` to treat as one.
std::int64_t column_fold(std::int64_t width, std::int64_t terms, const Reducer& reducer) {
  const auto cost = [&](std::int64_t fold) { return folding_cost(fold, width, terms, reducer); };
  std::int64_t best = 1;
  // A wider fold has to be clearly better, above all if one block would do without any.
  double to_beat = cost(1) * (terms <= kBlockDepth ? 0.8 : 1);
  for (std::int64_t fold = 2; fold <= terms && fold * width <= cached_width(reducer); fold *= 2) {
    if (cost(fold) >= to_beat) continue;
    best = fold;
    to_beat = cost(fold) * 0.9;
  }
  if (width * reducer.element_bytes >= kShortestStreamedBytes) return best;
  // Terms enough for wide rows are read in streams. Those left over have to fit in one block.
  while (best * width * reducer.element_bytes < kFoldedRowBytes && 2 * best <= kBlockDepth &&
         2 * best * kBlockDepth <= terms) {
    best *= 2;
  }
  return best;
}

// Which of a block's rows to read side by side. Each band of them costs a store of every state.
void cut_bands(ReduceTiling& tiling, const Reducer& reducer, const Caches& caches) {
  const std::int64_t columns = tiling.width.size * tiling.fold;
  const std::int64_t row_bytes = columns * reducer.element_bytes;
  const std::int64_t rows = tiling.block_length / tiling.fold;
  const bool is_dense = tiling.run.input == tiling.width.size;
  tiling.streamed = row_bytes >= kShortestStreamedBytes;
  tiling.band_rows = kBandRows;
  if (caches.residence == Residence::CACHE) {
    if (tiling.streamed || !is_dense) return;
    tiling.band_rows = std::min(kBandBytes / row_bytes, rows);
    // A band is read in strips, so the next one is asked for meanwhile.
    if (caches.fetches_bands && columns > std::int64_t{kChains} * reducer.step) {
      tiling.prefetch = (tiling.band_rows + 1) * row_bytes;
    }
    return;
  }
  const std::int64_t pitch = std::abs(tiling.run.input) * tiling.fold * reducer.element_bytes;
  const std::int64_t spacing = reducer.streams_apart ? pitch * (rows / reducer.streams) : pitch;
  const bool one_stream = is_dense && rows > kBandRows &&
                          3 * tiling.width.size * reducer.state_bytes <= 2 * caches.l1_bytes;
  if (one_stream && spacing < kStreamBytes) tiling.band_rows = 1;
  if (tiling.band_rows == 1 || !reducer.streams_apart) tiling.streamed = false;
}

// The most columns for one tile.
std::int64_t widest_tile(const ReduceTiling& tiling, const Reducer& reducer, bool cached) {
  if (!cached && tiling.run.extent > kBandRows) return 2 * kStreamBytes / reducer.element_bytes;
  return std::min(cached_width(reducer), kTileRowBytes / reducer.element_bytes);
}

// Even shares of the rows, in whole bands. Each block costs a merge, but can go to another thread.
std::int64_t block_rows(const ReduceTiling& tiling, const Reducer& reducer, bool cached,
                        bool alone) {
  const std::int64_t rows = std::max<std::int64_t>(tiling.run.extent / tiling.fold, 1);
  const std::int64_t row_bytes = tiling.width.size * tiling.fold * reducer.element_bytes;
  const std::int64_t shared =
      cached && 2 * row_bytes <= kTileRowBytes ? 2 * kBlockDepth : kBlockDepth;
  const std::int64_t most =
      alone && reducer.exact ? reducer.depth : std::min<std::int64_t>(reducer.depth, shared);
  return round_up(ceil_div(rows, ceil_div(rows, most)), reducer.streams);
}

void cut_columns(ReduceTiling& tiling, const Reducer& reducer, const Caches& caches, bool alone) {
  const bool cached = caches.residence == Residence::CACHE;
  const std::int64_t width = tiling.width.extent;
  const std::int64_t even = ceil_div(width, ceil_div(width, widest_tile(tiling, reducer, cached)));
  tiling.width.size = std::min(round_up(even, kChains * reducer.step), width);
  if (tiling.run.input == tiling.width.size && tiling.width.pieces() == 1) {
    tiling.fold = column_fold(width, tiling.run.extent, reducer);
  }
  tiling.block_length = tiling.fold * block_rows(tiling, reducer, cached, alone);
  cut_bands(tiling, reducer, caches);

  const std::int64_t length = std::clamp<std::int64_t>(tiling.run.extent, 1, tiling.block_length);
  cut_count(tiling, std::min(kTileTotals / (width * tiling.fold),
                             kBlockBytes / (width * reducer.element_bytes * length)));
}

std::int64_t prefetch_bytes(const ReduceTiling& tiling, const Reducer& reducer) {
  if (tiling.by_rows) return tiling.run.extent <= reducer.step ? kOneStreamPrefetch : kRowsPrefetch;
  const bool one_band = tiling.width.size * tiling.fold <= std::int64_t{kChains} * reducer.step;
  const bool is_dense = tiling.run.input == tiling.width.size;
  const bool is_small =
      tiling.run.extent * tiling.run.input * reducer.element_bytes < kOneStreamPrefetch;
  if (is_dense && (one_band || is_small)) return kOneStreamPrefetch;
  if (one_band) return 0;
  return tiling.band_rows == 1 ? kOneStreamPrefetch : kBandPrefetch;
}

}  // namespace

ReduceTiling::ReduceTiling(reduce::LoopNest nest, const Reducer& reducer, const Caches& caches,
                           bool alone)
    : by_rows(nest.run.input == 1),
      run(nest.run),
      runs{nest.others.take_innermost()},
      around_runs(std::move(nest.others)) {
  if (nest.kept.iterations() == 0) return;
  if (!by_rows && nest.kept.innermost().input == 1) width = {nest.kept.take_innermost()};
  count = {nest.kept.take_innermost()};
  if (count.extent == 1) count.input = runs.input;  // Stacked runs then take its place.
  around_tiles = std::move(nest.kept);
  by_rows ? cut_rows(*this, reducer, caches) : cut_columns(*this, reducer, caches, alone);
  if (caches.residence == Residence::MEMORY) {
    prefetch = prefetch_bytes(*this, reducer);
  } else if (caches.fetches && (by_rows || run.input == width.size)) {
    prefetch = kRowsPrefetch;
  }
  tiles = width.pieces() * count.pieces() * around_tiles.iterations();

  const std::int64_t left_over = run.extent % fold;
  blocks_per_run = ceil_div(run.extent - left_over, block_length) + (left_over > 0 ? 1 : 0);
  blocks_per_run = std::max<std::int64_t>(blocks_per_run, 1);
  blocks = blocks_per_run * runs.pieces() * around_runs.iterations();

  const std::int64_t tile_bytes = width.size * count.size * reducer.element_bytes *
                                  std::max<std::int64_t>(run.extent, 1) * runs.extent *
                                  around_runs.iterations();
  parts = std::min({kTasksWanted / tiles, blocks, tile_bytes / kBlockBytes});
  parts = std::max<std::int64_t>(parts, 1);
  grain = ceil_div(kThreadBytes, tile_bytes / parts);
  if (!alone) return;

  if (reducer.exact) parts = 1;
  // Two tiles side by side become one, so that its streams have no gaps.
  if (caches.residence == Residence::CACHE && run.input == width.extent && width.pieces() == 2 &&
      run.extent >= kFewestJoinedRows) {
    width.size = width.extent;
    tiles /= 2;
  }
}

}  // namespace weft::cpu
