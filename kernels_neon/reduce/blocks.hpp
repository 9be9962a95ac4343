// Reduces one block of a tiling, which takes several kernel calls if it is folded or stacked.
#pragma once

#include <optional>

#include "kernels_neon/reduce/tiling.hpp"

namespace weft::cpu {

// Buffers that each hold a block's totals before they are merged.
struct BlockBuffers {
  std::byte* totals;  // For the result.
  std::byte* unmerged;
  std::byte* spare;
};

class BlockReducer {
 public:
  BlockReducer(const ReduceParameters& parameters, const ReduceKernels& kernels,
               const ReduceTiling& tiling);

  // `block.count` is for all of its `runs` together.
  void reduce(ReduceBlock block, std::int64_t runs, const BlockBuffers& buffers) const;

 private:
  void reduce_folded_row(ReduceBlock block, const BlockBuffers& buffers) const;
  void reduce_folded_columns(ReduceBlock block, const BlockBuffers& buffers) const;
  std::int64_t row_with_extreme(const ReduceBlock& block, const BlockBuffers& buffers) const;
  void merge_rows(const ReduceMerge& whole, BlockBuffers buffers) const;

  const ReduceParameters& parameters_;
  const ReduceTiling& tiling_;
  Reducer reducer_;
  std::optional<Reducer> extremes_;  // If the result is an index, for the element at that index.
};

}  // namespace weft::cpu
