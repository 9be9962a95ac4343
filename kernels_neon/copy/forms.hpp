// Which kernel does the innermost loops of a move.
#pragma once

#include <memory>
#include <optional>

#include "compute/copy/move.hpp"
#include "kernels_neon/copy/kernels.hpp"

namespace weft::cpu {

struct BufferedSteps;

// A move on its way to a kernel. In the end its first loop is the kernel's row.
struct Form {
  static constexpr std::int64_t kRowBytes = 16 << 10;

  Move move;
  std::vector<Loop> within = {};     // Taken out of the move: what one step of the row does.
  std::vector<Move> leftovers = {};  // What `cut` has split off.
  const char* name = "";
  CopyKernel kernel = nullptr;
  std::shared_ptr<const Pattern> pattern = {};
  std::shared_ptr<const BufferedSteps> buffered = {};  // If set, it stands for the kernel.
  std::int64_t square_bytes = 0;        // Of the rows of its squares, if the kernel transposes.
  bool bears_crowding = false;          // Whether its planes may lie a multiple of a page apart.
  bool takes_border = false;            // Whether the kernel writes one.
  std::optional<End::Shape> ends = {};  // Set if it writes those.
  std::int64_t tile_steps = 1;          // Ends also do the steps that such tiles leave over.
  bool masks = false;                   // Whether its loads and stores are masked.
  bool streams = false;                 // Whether it only copies long runs.
  double cost = 0;                      // Of a byte, as `cost_per_byte` estimates it.

  // The bytes of one step of the row.
  std::int64_t step_bytes() const;
  std::int64_t bytes() const { return move.count() * step_bytes(); }
  // Whether both sides are likely to stay in the last cache. Measured on Zen 3.
  bool fits_caches() const { return bytes() < 12 << 20; }
  // As `Move::cut`.
  void cut(std::size_t loop, std::int64_t extent);
  // Cuts a row of twice `bytes` or more, so that threads can share even a single one.
  void limit_row(std::int64_t bytes = kRowBytes);
};

// An estimate for a kernel that does a row of `row_bytes` in `turns` of its loop, each of which
// loads or stores `accesses` vectors.
double cost_per_byte(std::int64_t row_bytes, std::int64_t turns, double accesses,
                     std::int64_t vector_bytes);

// Each takes a simplified move, and gives nothing if its kernels do not suit that. Shuffles must
// also cost less than `cost`.
std::optional<Form> tile_form(const Move& move, const UnitKernels& kernels);
std::optional<Form> shuffle_form(const Move& move, const CopyKernels& kernels, double cost);

// The best form for a simplified move, which may be `bordered` by smaller ones.
Form choose_form(Move move, const CopyKernels& kernels, bool bordered);

}  // namespace weft::cpu
