#include "kernels_neon/reduce/tiling.hpp"

namespace weft::cpu {
namespace {

// All measured on Zen 4.
constexpr std::int64_t kTaskBytes = 128 << 10;  // Enough input to pay for a call or a hand-over.
constexpr std::int64_t kTileRows = 256;         // Totals in a tile of rows.
constexpr std::int64_t kTileColumns = 1024;     // Totals in a tile of several narrow matrices.
constexpr std::int64_t kRowFold = 16;
constexpr std::int64_t kTasksWanted = 32;

// In vector operations per term. Up to three chains take as long as one, because each waits.
double folding_cost(std::int64_t fold, std::int64_t width, std::int64_t terms,
                    const Reducer& reducer, std::int64_t element_bytes) {
  constexpr std::int64_t kLatency = 3;
  const auto row_cost = [&](std::int64_t elements) {
    return std::max(ceil_div(elements, reducer.step), kLatency);
  };
  const std::int64_t length = std::min(terms, fold * kBlockDepth);
  const std::int64_t merged = ceil_div(width * reducer.total_bytes, reducer.step * element_bytes);
  const std::int64_t cost = length / fold * row_cost(fold * width) +
                            length % fold * row_cost(width) +
                            (fold > 1 ? kLatency * fold * merged : 0);
  return static_cast<double>(cost) / static_cast<double>(length);
}

// How many contiguous rows of `width` to treat as one.
std::int64_t column_fold(std::int64_t width, std::int64_t terms, const Reducer& reducer,
                         std::int64_t element_bytes) {
  const auto cost = [&](std::int64_t fold) {
    return folding_cost(fold, width, terms, reducer, element_bytes);
  };
  std::int64_t best = 1;
  for (std::int64_t fold = 2; fold <= terms && fold * width <= reducer.max_width; fold *= 2) {
    if (cost(fold) < cost(best)) best = fold;
  }
  return best;
}

void cut_rows(ReduceTiling& tiling, const Reducer& reducer, std::int64_t element_bytes) {
  const std::int64_t longest = kBlockDepth * reducer.step;
  const std::int64_t terms = tiling.run.extent;
  if (terms >= kRowFold * longest ||
      (tiling.count.extent < 4 && terms >= kRowFold * reducer.step)) {
    tiling.fold = kRowFold;
  } else {
    const std::int64_t rows = kTaskBytes / (std::min(terms, longest) * element_bytes);
    tiling.count.size = std::min({round_up(rows, 16), kTileRows, tiling.count.extent});
  }
  tiling.block_length = tiling.fold * longest;
}

void cut_columns(ReduceTiling& tiling, const Reducer& reducer, std::int64_t element_bytes) {
  const std::int64_t width = tiling.width.extent;
  const std::int64_t even = ceil_div(width, ceil_div(width, reducer.max_width));
  tiling.width.size = std::min(round_up(even, 4 * reducer.step), width);
  if (tiling.run.input == width) {
    tiling.fold = column_fold(width, tiling.run.extent, reducer, element_bytes);
  }
  tiling.block_length = tiling.fold * kBlockDepth;
  const std::int64_t length = std::clamp<std::int64_t>(tiling.run.extent, 1, tiling.block_length);
  const std::int64_t matrices =
      std::min(kTileColumns / (width * tiling.fold), kTaskBytes / (width * length * element_bytes));
  tiling.count.size = std::clamp<std::int64_t>(matrices, 1, tiling.count.extent);
}

}  // namespace

ReduceTiling::ReduceTiling(reduce::LoopNest nest, const Reducer& reducer,
                           std::int64_t element_bytes)
    : by_rows(nest.run.input == 1), run(nest.run), around_runs(std::move(nest.others)) {
  if (nest.kept.iterations() == 0) return;
  if (!by_rows && nest.kept.innermost().input == 1) width = {nest.kept.take_innermost()};
  count = {nest.kept.take_innermost()};
  around_tiles = std::move(nest.kept);
  (by_rows ? cut_rows : cut_columns)(*this, reducer, element_bytes);
  tiles = width.pieces() * count.pieces() * around_tiles.iterations();

  const std::int64_t left_over = run.extent % fold;
  blocks_per_run = ceil_div(run.extent - left_over, block_length) + (left_over > 0 ? 1 : 0);
  blocks_per_run = std::max<std::int64_t>(blocks_per_run, 1);
  blocks = blocks_per_run * around_runs.iterations();

  const std::int64_t tile_bytes = width.size * count.size * element_bytes *
                                  std::max<std::int64_t>(run.extent, 1) * around_runs.iterations();
  parts = std::min({kTasksWanted / tiles, blocks, tile_bytes / (2 * kTaskBytes)});
  parts = std::max<std::int64_t>(parts, 1);
  grain = ceil_div(kTaskBytes, tile_bytes / parts);
}

}  // namespace weft::cpu
