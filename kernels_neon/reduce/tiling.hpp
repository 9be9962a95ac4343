// How the CPU cuts a reduction up. The results are cut into tiles, whose totals fit in the
// first-level cache, and the terms into blocks, each one call of a kernel.
//
// Where a tile alone would leave lanes or chains idle, a block is folded: it is reduced as if it
// had `fold` times as many totals, and those are then merged. Short runs are stacked likewise, so
// that one block has several.
#pragma once

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "compute/reduce/loop_nest.hpp"
#include "kernels_neon/reduce/reduce_kernels.hpp"

namespace weft::cpu {

// A loop in pieces of `size` steps, and a shorter last one.
struct CutLoop : reduce::Loop {
  std::int64_t size = 1;

  std::int64_t pieces() const { return ceil_div(extent, size); }

  // The piece that the lowest digit of `index` names, which is then dropped. Divisions would be
  // much of the time of a small reduction.
  Range take_piece(std::int64_t& index) const {
    const std::int64_t begin = index == 0 ? 0 : index % pieces() * size;
    if (index != 0) index /= pieces();
    return {begin, std::min(begin + size, extent)};
  }
};

// Where the input is to be expected.
enum class Residence : std::uint8_t { CACHE, EITHER, MEMORY };

struct Caches {
  Residence residence;
  std::int64_t l1_bytes;
  bool fetches;        // Whether one long stream is worth prefetching even from the last cache.
  bool fetches_bands;  // Whether a band of narrow rows is; measured on Zen 3, with AVX2.
};

struct ReduceTiling {
  // A thread that is `alone` gets fewer and larger pieces, where that leaves the results the same.
  ReduceTiling(reduce::LoopNest nest, const Reducer& reducer, const Caches& caches, bool alone);

  bool by_rows;             // Whether the terms of one total are adjacent.
  bool transposed = false;  // Whether such rows go to `transposed_rows`.

  // The kept loops, innermost first. A tile is one piece of each.
  CutLoop width;  // Over adjacent elements; a single step if no kept loop is.
  CutLoop count;
  reduce::Loops around_tiles;
  std::int64_t tiles = 0;

  // The reduced loops, innermost first.
  reduce::Loop run;
  CutLoop runs;  // A block is one piece of these. Of several, only if `fold` is 1.
  reduce::Loops around_runs;
  std::int64_t fold = 1;          // A power of two.
  std::int64_t block_length = 0;  // A multiple of `fold`.
  std::int64_t blocks_per_run = 0;
  std::int64_t blocks = 0;

  // As in `ReduceBlock`.
  bool streamed = false;
  std::int64_t band_rows = 1;
  std::int64_t prefetch = 0;

  // Each tile's blocks are shared among this many tasks. Unless the reducer is exact, it does not
  // depend on the number of threads, so neither does the rounding of a float result.
  std::int64_t parts = 1;
  std::int64_t grain = 1;  // The fewest tasks that are worth waking a thread for.

  // The terms of a run's block `index`: a multiple of `fold`, or the fewer that are left over.
  Range block(std::int64_t index) const {
    const std::int64_t foldable = run.extent & -fold;
    const std::int64_t begin = index * block_length;
    if (begin >= foldable) return {foldable, run.extent};
    return {begin, std::min(begin + block_length, foldable)};
  }
};

}  // namespace weft::cpu
