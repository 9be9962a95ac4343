#include "kernels_neon/reduce/blocks.hpp"

#include <bit>
#include <utility>

namespace weft::cpu {
namespace {

// From this many pieces on, it is faster to find a row's extreme first, and its index only in the
// piece that has it. Measured on Zen 4.
constexpr std::int64_t kFewestSearchedPieces = 16;

}  // namespace

BlockReducer::BlockReducer(const ReduceParameters& parameters, const ReduceKernels& kernels,
                           const ReduceTiling& tiling)
    : parameters_(parameters), tiling_(tiling), reducer_(kernels.reducer_for(parameters.recipe)) {
  reduce::Recipe recipe = parameters.recipe;
  if (recipe.algebra != reduce::Algebra::POSITION) return;
  recipe.algebra = reduce::Algebra::EXTREME;
  extremes_ = kernels.reducer_for(recipe);
}

void BlockReducer::reduce(ReduceBlock block, std::int64_t runs, const BlockBuffers& buffers) const {
  block.states = buffers.spare;
  if (tiling_.fold > 1 && block.length >= tiling_.fold) {
    return tiling_.by_rows ? reduce_folded_row(block, buffers)
                           : reduce_folded_columns(block, buffers);
  }
  const Reducer::Sweep rows = tiling_.transposed ? reducer_.transposed_rows : reducer_.rows;
  const Reducer::Sweep sweep = tiling_.by_rows ? rows : reducer_.columns;
  sweep(parameters_, block, runs > 1 ? buffers.unmerged : buffers.totals);
  if (runs == 1) return;
  const std::int64_t width = block.count / runs * block.width;
  merge_rows({.width = width, .length = runs, .index_stride = tiling_.run.extent}, buffers);
}

// Each row as several in a line. There is only one if the result is an index.
void BlockReducer::reduce_folded_row(ReduceBlock block, const BlockBuffers& buffers) const {
  const std::int64_t rows = block.count;
  block.count *= tiling_.fold;
  block.pitch = block.length /= tiling_.fold;
  if (extremes_ && block.count >= kFewestSearchedPieces) {
    const std::int64_t skipped = row_with_extreme(block, buffers) * block.pitch;
    block.data = static_cast<const std::byte*>(block.data) + skipped * reducer_.element_bytes;
    block.first += skipped;
    block.count = kChains;  // They may overlap.
    block.pitch /= kChains;
    block.length -= (kChains - 1) * block.pitch;
  }
  reducer_.rows(parameters_, block, buffers.unmerged);
  merge_rows({.count = rows, .width = 1, .length = block.count / rows, .index_stride = block.pitch},
             buffers);
}

// Several rows, as one.
void BlockReducer::reduce_folded_columns(ReduceBlock block, const BlockBuffers& buffers) const {
  const std::int64_t fold = tiling_.fold;
  const ReduceMerge merge{
      .count = block.count, .width = block.width, .length = fold, .index_stride = 1};
  block.index_shift = std::countr_zero(static_cast<std::uint64_t>(fold));
  block.length >>= block.index_shift;
  block.width *= fold;
  block.stride *= fold;
  reducer_.columns(parameters_, block, buffers.unmerged);
  merge_rows(merge, buffers);
}

// The first one: the index of the extreme among the rows' own extremes.
std::int64_t BlockReducer::row_with_extreme(const ReduceBlock& block,
                                            const BlockBuffers& buffers) const {
  extremes_->rows(parameters_, block, buffers.unmerged);
  extremes_->finish(parameters_, buffers.unmerged, block.count, buffers.spare);
  reducer_.rows(parameters_, {.data = buffers.spare, .length = block.count}, buffers.unmerged);
  static_assert(std::endian::native == std::endian::little, "An I32 index fills the low half.");
  std::int64_t row = 0;
  reducer_.finish(parameters_, buffers.unmerged, 1, &row);
  return row;
}

// Merges the dense matrices in `unmerged` as `whole` says. Each step takes a quarter of a matrix
// for one row, which fills vectors however narrow the rows are.
void BlockReducer::merge_rows(const ReduceMerge& whole, BlockBuffers buffers) const {
  for (std::int64_t rows = whole.length; rows > 1; std::swap(buffers.unmerged, buffers.spare)) {
    const std::int64_t left = rows % 4 == 0 ? rows / 4 : 1;
    reducer_.merge({.totals = buffers.unmerged,
                    .count = whole.count,
                    .pitch = rows * whole.width,
                    .width = left * whole.width,
                    .length = left > 1 ? 4 : rows,
                    .stride = left * whole.width,
                    .index_stride = left * whole.index_stride},
                   left > 1 ? buffers.spare : buffers.totals);
    rows = left;
  }
}

}  // namespace weft::cpu
