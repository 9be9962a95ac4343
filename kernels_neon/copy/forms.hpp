// Which kernel does the innermost loops of a move.
#pragma once

#include <memory>
#include <optional>

#include "compute/copy/move.hpp"
#include "kernels_neon/copy/kernels.hpp"

namespace weft::cpu {

// A move on its way to a kernel. In the end its first loop is the kernel's row.
struct Form {
  Move move;
  std::vector<Loop> within = {};     // Taken out of the move: what one step of the row does.
  std::vector<Move> leftovers = {};  // What `cut` has split off.
  const char* name = "";
  CopyKernel kernel = nullptr;
  std::shared_ptr<const Pattern> pattern = {};
  bool takes_border = false;  // Whether the kernel writes one.

  // The bytes of one step of the row.
  std::int64_t step_bytes() const;
  // Whether both sides are likely to stay in the last cache.
  bool fits_caches() const { return move.count() * step_bytes() < 8 << 20; }
  // As `Move::cut`.
  void cut(std::size_t loop, std::int64_t extent);
  // Cuts a row of twice `bytes` or more, so that threads can share even a single one.
  void limit_row(std::int64_t bytes = 16 << 10);
};

// Each takes a simplified move, and gives nothing if its kernels do not suit that.
std::optional<Form> tile_form(const Move& move, const UnitKernels& kernels);
std::optional<Form> shuffle_form(const Move& move, const CopyKernels& kernels);

// The best form for a simplified move.
Form choose_form(Move move, const CopyKernels& kernels);

}  // namespace weft::cpu
