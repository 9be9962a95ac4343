// The loops that every copy kernel has.
#pragma once

#include "kernels_neon/copy/kernels.hpp"
#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// Calls `body(from, to)` at the start of each row. Kernels hold what they need in local variables,
// because a store of bytes could change anything else.
template <class Body>
WEFT_INLINE void for_each_row(const Block& block, const Body& body) {
  const Loop rows = block.rows;
  const Loop layers = block.layers;
  const std::byte* from = block.from;
  std::byte* to = block.to;
  std::int64_t layers_left = layers.extent;
  do {
    std::int64_t rows_left = rows.extent;
    do {
      body(from, to);
      from += rows.from;
      to += rows.to;
    } while (--rows_left != 0);
    from += layers.from - rows.extent * rows.from;
    to += layers.to - rows.extent * rows.to;
  } while (--layers_left != 0);
}

// Covers `total` indices, `Width` at least, with calls of `body(start)` for `Width` each. The last
// overlaps the one before, which is harmless in a copy and spares a loop for the tail.
template <int Width, class Body>
WEFT_INLINE void cover(std::int64_t total, const Body& body) {
  const std::int64_t last = total - Width;
  for (std::int64_t start = 0; start < total; start += Width) body(start < last ? start : last);
}

}  // namespace weft::cpu::WEFT_ISA
