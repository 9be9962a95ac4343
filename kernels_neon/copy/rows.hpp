// The loops that every copy kernel has.
#pragma once

#include "kernels_neon/copy/kernels.hpp"
#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

template <class T>
WEFT_INLINE void write_border(const Border& border, const std::byte* from, std::byte* to) {
  const int copies = border.copy_count;
  const int fills = border.fill_count;
  const auto fill = static_cast<T>(border.fill);
  // Unrolled, because a branch that is taken costs more than a unit.
#pragma GCC unroll 8
  for (int i = 0; i < Border::kMaxUnits && i != copies; ++i) {
    store(to + border.copies[i].to, load<T>(from + border.copies[i].from));
  }
#pragma GCC unroll 8
  for (int i = 0; i < Border::kMaxUnits && i != fills; ++i) store(to + border.fills[i].to, fill);
}

// Short rows go several to a turn of the loop. Bordered ones write the block's border, if it has
// one, while its cache lines are at hand.
enum class Rows : std::uint8_t { PLAIN, SHORT, BORDERED };

// Calls `body(from, to)` at the start of each row. Kernels hold what they need in local variables,
// because a store of bytes could change anything else.
template <Rows kRows = Rows::PLAIN, class Body>
WEFT_INLINE void for_each_row(const Block& block, const Body& body) {
  constexpr int kTurn = 4;
  const Loop rows = block.rows;
  const Loop layers = block.layers;
  const Border& border = *block.border;
  const std::byte* from = block.from;
  std::byte* to = block.to;
  const auto do_row = [&] {
    body(from, to);
    if (kRows == Rows::BORDERED && __builtin_expect(border.unit != 0, 0)) {
      if (border.unit == 1)
        write_border<std::uint8_t>(border, from, to);
      else if (border.unit == 2)
        write_border<std::uint16_t>(border, from, to);
      else
        write_border<std::uint32_t>(border, from, to);
    }
    from += rows.from;
    to += rows.to;
  };
  std::int64_t layers_left = layers.extent;
  do {
    std::int64_t rows_left = rows.extent;
    for (; kRows == Rows::SHORT && rows_left > kTurn; rows_left -= kTurn) {
#pragma GCC unroll 4
      for (int i = 0; i < kTurn; ++i) do_row();
    }
    do {
      do_row();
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
