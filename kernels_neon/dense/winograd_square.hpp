#pragma once

#include "kernels_neon/dense/tight_loops.hpp"

namespace weft::cpu::WEFT_ISA {

// Transforms a square `down` its columns, then `along` its lines: `read(y, x)` gives `From` squared
// values, and `write(y, line)` takes `To` lines.
template <int Span, int From, int To, class V = Floats>
WEFT_INLINE void transform_square(const auto& read, const auto& down, const auto& along,
                                  const auto& write) {
  V half_done[To][Span];
  for (int x = 0; x < From; ++x) {
    V column[Span];
    unrolled<From>([&](auto y) WEFT_INLINE_LAMBDA { column[y] = read(y, x); });
    down(column);
    unrolled<To>([&](auto y) WEFT_INLINE_LAMBDA { half_done[y][x] = column[y]; });
  }
  for (int y = 0; y < To; ++y) {
    V line[Span];
    unrolled<From>([&](auto x) WEFT_INLINE_LAMBDA { line[x] = half_done[y][x]; });
    along(line);
    write(y, line);
  }
}

template <int Span, int From, int To, class V = Floats>
WEFT_INLINE void transform_square(const auto& read, const auto& transform, const auto& write) {
  transform_square<Span, From, To, V>(read, transform, transform, write);
}

template <int Span, class V>
WEFT_INLINE void store_line(float* to, std::int64_t stride, const V (&line)[Span]) {
  unrolled<Span>([&](auto x) WEFT_INLINE_LAMBDA { store(to + x * stride, line[x]); });
}

}  // namespace weft::cpu::WEFT_ISA
