// The loops that every copy kernel has.
#pragma once

#include "kernels_neon/copy/kernels.hpp"
#include "kernels_neon/simd/prefetch.hpp"
#include "kernels_neon/simd/steering.hpp"

namespace weft::cpu::WEFT_ISA {

// Asks for the cache lines of a later step. The distances stay in memory, so that a copy within the
// caches gives up only one register.
class Prefetcher {
 public:
  WEFT_INLINE explicit Prefetcher(const Block& block)
      : ahead_(block.ahead.extent != 0 ? &block.ahead : nullptr) {}

  WEFT_INLINE bool exists() const {
    return kPrefetches && __builtin_expect_with_probability(ahead_ != nullptr, 0, 0.999);
  }
  WEFT_INLINE const std::byte* source(const std::byte* from) const {
    return pinned(pinned(from) + ahead_->from);
  }
  WEFT_INLINE const std::byte* output(const std::byte* to) const {
    return pinned(pinned(to) + ahead_->to);
  }

 private:
  // Elsewhere the shortest rows come to these kernels too, and the test costs them a tenth.
  static constexpr bool kPrefetches = kIsa == Isa::AVX512;

  const Loop* ahead_;
};

// A border, with its counts in registers: each load competes with the copy for the cache.
class BorderWriter {
 public:
  WEFT_INLINE explicit BorderWriter(const Border& border)
      : border_(border), counts_(border.copy_count | border.fill_count << 8 | border.unit << 16) {}

  WEFT_INLINE bool exists() const { return counts_ != 0; }

  template <class T>
  WEFT_INLINE void write_units(const std::byte* from, std::byte* to) const {
    const int counts = pinned(counts_);
    // Unrolled, because a branch that is taken costs more than a unit.
#pragma GCC unroll 8
    for (int i = 0; i < Border::kMaxUnits; ++i) {
      if (i == static_cast<std::uint8_t>(counts)) break;
      const auto place = pinned(load<std::int64_t>(&border_.copies[i]));
      store(to + (place >> 32), load<T>(from + static_cast<std::int32_t>(place)));
    }
    const auto fill = static_cast<T>(border_.fill);
#pragma GCC unroll 8
    for (int i = 0; i < Border::kMaxUnits; ++i) {
      if (i == static_cast<std::uint8_t>(counts >> 8)) break;
      store(to + border_.fills[i].to, fill);
    }
  }

  WEFT_INLINE void write(const std::byte* from, std::byte* to) const {
    if (counts_ >= 4 << 16) return write_units<std::uint32_t>(from, to);
    if (counts_ >= 2 << 16) return write_units<std::uint16_t>(from, to);
    write_units<std::uint8_t>(from, to);
  }

 private:
  const Border& border_;
  int counts_;
};

// Calls `body(from, to)` at the start of each row, for `Turn` rows to a turn of the loop. Kernels
// hold what they need in local variables, because a store of bytes could change anything else.
template <int Turn = 1, class Body>
WEFT_INLINE void for_each_row(const Block& block, const Body& body) {
  const std::byte* from = block.from;
  std::byte* to = block.to;
  const Loop rows = block.rows;
  const Loop layers = block.layers;
  const auto do_row = [&] {
    body(from, to);
    from += rows.from;
    to += rows.to;
  };
  std::int64_t layers_left = layers.extent;
  do {
    std::int64_t rows_left = rows.extent;
    for (; Turn > 1 && rows_left > Turn; rows_left -= Turn) {
#pragma GCC unroll 4
      for (int i = 0; i < Turn; ++i) do_row();
    }
    do {
      do_row();
    } while (--rows_left != 0);
    from += layers.from - rows.extent * rows.from;
    to += layers.to - rows.extent * rows.to;
  } while (--layers_left != 0);
}

// Calls `body(from, to)` at the start of each layer.
template <class Body>
WEFT_INLINE void for_each_layer(const Block& block, const Body& body) {
  for_each_row({block.from, block.to, {}, block.layers, {}, nullptr, nullptr, {}}, body);
}

// Covers `total` indices, `Width` at least, with calls of `body(start)` for `Width` each. The last
// overlaps the one before, which is harmless in a copy and spares a loop for the tail.
template <int Width, class Body>
WEFT_INLINE void cover(std::int64_t total, const Body& body) {
  const std::int64_t last = total - Width;
  for (std::int64_t start = 0; start < total; start += Width) body(start < last ? start : last);
}

}  // namespace weft::cpu::WEFT_ISA
