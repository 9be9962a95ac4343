// A block of results in registers, and the epilogue that every dense kernel ends with.
#pragma once

#include <utility>

#include "kernels_neon/dense/destination.hpp"
#include "kernels_neon/simd/simd.hpp"

#define WEFT_INLINE_LAMBDA __attribute__((always_inline))

namespace weft::cpu::WEFT_ISA {

// Calls `body(index)` for each index below `Count`, with the index as a constant.
template <int Count, class Body>
WEFT_INLINE void unrolled(const Body& body) {
  [&]<int... Index>(std::integer_sequence<int, Index...>) WEFT_INLINE_LAMBDA {
    (body(std::integral_constant<int, Index>{}), ...);
  }(std::make_integer_sequence<int, Count>{});
}

WEFT_INLINE std::int64_t smaller(std::int64_t a, std::int64_t b) { return a < b ? a : b; }

// The place of one register in a `Destination`.
struct Slot {
  std::int64_t row;
  std::int64_t column;
  std::int64_t lanes;  // How many of them count.
  bool exists = true;
};

template <int Height, int Width>
struct RegisterBlock {
  Floats at[Height][Width];

  // Calls `body(value, y, x)` on each register.
  template <class Body>
  WEFT_INLINE void for_each(const Body& body) {
#pragma GCC unroll 16
    for (int y = 0; y < Height; ++y) {
#pragma GCC unroll 16
      for (int x = 0; x < Width; ++x) body(at[y][x], y, x);
    }
  }

  // Adds the residual, clamps, and stores each register at `slot_of(y, x)`. The bias is in already.
  template <class SlotOf>
  WEFT_INLINE void finish(const Destination& to, const SlotOf& slot_of) {
    if (to.residual != nullptr) {
      for_each([&](Floats& value, int y, int x) WEFT_INLINE_LAMBDA {
        const Slot slot = slot_of(y, x);
        if (!slot.exists) return;
        value += load_first<Floats>(to.residual + slot.row * to.residual_stride + slot.column,
                                    slot.lanes);
      });
    }
    if (to.low != -__builtin_inff()) bound<at_least>(floats(to.low));
    if (to.high != __builtin_inff()) bound<at_most>(floats(to.high));
    float* const data = to.data;
    const std::int64_t stride = to.stride;
    for_each([&](Floats value, int y, int x) WEFT_INLINE_LAMBDA {
      const Slot slot = slot_of(y, x);
      if (slot.exists) store_first(data + slot.row * stride + slot.column, value, slot.lanes);
    });
  }

 private:
  template <Floats (*Keep)(Floats, Floats)>
  WEFT_INLINE void bound(Floats limit) {
    for_each([&](Floats& value, int, int) WEFT_INLINE_LAMBDA { value = Keep(value, limit); });
  }
};

// Bit `i` says whether position `first + i` lies in [0, extent), for `i` below `count`.
WEFT_INLINE std::uint32_t inside_mask(std::int64_t first, int count, std::int64_t extent) {
  const auto below = [&](std::int64_t bits) WEFT_INLINE_LAMBDA {
    return (1U << (bits < 0 ? 0 : bits > count ? count : bits)) - 1;
  };
  return below(extent - first) & ~below(-first);
}

WEFT_INLINE Floats bias_at(const Destination& to, std::int64_t column, std::int64_t lanes) {
  return to.bias != nullptr ? load_first<Floats>(to.bias + column, lanes) : Floats{};
}

}  // namespace weft::cpu::WEFT_ISA
