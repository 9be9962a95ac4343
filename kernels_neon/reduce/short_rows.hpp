// Rows much shorter than a vector would leave most lanes idle, so the copy engine turns each tile
// of them into columns, in the first-level cache.
#pragma once

#include "kernels_neon/copy/steps.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/reduce/tiling.hpp"

namespace weft::cpu {

class ShortRows {
 public:
  ShortRows(const ReduceTiling& tiling, std::int64_t element_bytes, Isa isa)
      : rows_(tiling.count.size) {
    const auto transposing = [&](std::int64_t rows) {
      const Move move{.input = 0,
                      .unit = element_bytes,
                      .from = 0,
                      .to = 0,
                      .loops = {{rows, tiling.count.input * element_bytes, element_bytes},
                                {tiling.run.extent, element_bytes, rows_ * element_bytes}}};
      return plan_steps({simplified(move)}, kernels<CopyKernels>(isa));
    };
    whole_tile_ = transposing(rows_);
    last_tile_ = transposing(tiling.count.piece(tiling.count.pieces() - 1).size());
  }

  // A block with the same totals, whose elements are in `staging`. That has room for a whole tile,
  // and a vector more.
  ReduceBlock as_columns(ReduceBlock block, std::byte* staging) const {
    for (const Step& step : block.count == rows_ ? whole_tile_ : last_tile_) {
      step.run(static_cast<const std::byte*>(block.data), staging, {0, step.row_count()});
    }
    block.data = staging;
    block.width = block.count;
    block.count = 1;
    block.stride = rows_;
    block.end = {UINTPTR_MAX, nullptr};
    return block;
  }

 private:
  std::int64_t rows_;
  std::vector<Step> whole_tile_;
  std::vector<Step> last_tile_;
};

}  // namespace weft::cpu
