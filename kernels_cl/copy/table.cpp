#include "kernels_cl/copy/table.hpp"

#include <bit>

namespace weft::opencl {

TableMove table_entry(const Move& move) {
  TableMove entry{};
  entry.items = move.count();
  entry.input = move.input;
  entry.from = move.from;
  entry.to = move.to;
  TableLoop* next = entry.loops;
  for (const Loop& loop : move.loops) {
    // Granlund and Montgomery's division by a constant, without the multiplier's 33rd bit.
    const auto extent = static_cast<std::uint32_t>(loop.extent);
    const auto shift = static_cast<std::uint32_t>(std::bit_width(extent - 1));
    const auto multiplier =
        static_cast<std::uint32_t>((std::uint64_t{1} << (32 + shift)) / extent + 1);
    *next++ = {loop.from, loop.to, extent, multiplier, shift, 0};
  }
  return entry;
}

}  // namespace weft::opencl
