#pragma once

#include "kernels_neon/dense/tight_loops.hpp"
#include "kernels_neon/dense/winograd_kernels.hpp"

namespace weft::cpu::WEFT_ISA {

// The pixels of a tile's input, some of which may lie in the padding.
template <int Span, class T>
class InputSquare {
 public:
  WEFT_INLINE explicit InputSquare(const InputTileOf<T>& tile)
      : line_stride_(tile.line_stride),
        pixel_stride_(tile.pixel_stride),
        corner_(tile.image + tile.top * line_stride_ + tile.left * pixel_stride_),
        lines_(inside_mask(tile.top, Span, tile.height)),
        pixels_(inside_mask(tile.left, Span, tile.width)) {}

  WEFT_INLINE bool is_padding(int y, int x) const {
    const std::uint32_t present = (pixels_ >> x & 1) != 0 ? lines_ : 0;
    return __builtin_expect((present >> y & 1) == 0, false);
  }
  WEFT_INLINE const T* at(int y, int x, std::int64_t channel) const {
    return corner_ + channel + x * pixel_stride_ + y * line_stride_;
  }

 private:
  std::int64_t line_stride_;
  std::int64_t pixel_stride_;
  const T* corner_;
  std::uint32_t lines_;
  std::uint32_t pixels_;
};

template <int Count, bool Unrolls>
WEFT_INLINE void for_each_of(const auto& body) {
  if constexpr (Unrolls) {
    unrolled<Count>(body);
  } else {
    for (int index = 0; index < Count; ++index) body(index);
  }
}

// Transforms a square `down` its columns, then `along` its lines: `read(y, x)` gives `From` squared
// values, and `write(y, line)` takes `To` lines. If it `Unrolls`, they can stay in registers.
template <int Span, int From, int To, class V = Floats, bool Unrolls = false>
WEFT_INLINE void transform_square(const auto& read, const auto& down, const auto& along,
                                  const auto& write) {
  V half_done[To][Span];
  for_each_of<From, Unrolls>([&](int x) WEFT_INLINE_LAMBDA {
    V column[Span];
    unrolled<From>([&](auto y) WEFT_INLINE_LAMBDA { column[y] = read(y, x); });
    down(column);
    unrolled<To>([&](auto y) WEFT_INLINE_LAMBDA { half_done[y][x] = column[y]; });
  });
  for_each_of<To, Unrolls>([&](int y) WEFT_INLINE_LAMBDA {
    V line[Span];
    unrolled<From>([&](auto x) WEFT_INLINE_LAMBDA { line[x] = half_done[y][x]; });
    along(line);
    write(y, line);
  });
}

template <int Span, int From, int To, class V = Floats, bool Unrolls = false>
WEFT_INLINE void transform_square(const auto& read, const auto& transform, const auto& write) {
  transform_square<Span, From, To, V, Unrolls>(read, transform, transform, write);
}

template <int Span, class V>
WEFT_INLINE void store_line(float* to, std::int64_t stride, const V (&line)[Span]) {
  unrolled<Span>([&](auto x) WEFT_INLINE_LAMBDA { store(to + x * stride, line[x]); });
}

}  // namespace weft::cpu::WEFT_ISA
