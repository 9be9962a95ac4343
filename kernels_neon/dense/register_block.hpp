// A block of results in registers, and the epilogue that every dense kernel ends with.
#pragma once

#include "kernels_neon/dense/destination.hpp"
#include "kernels_neon/dense/tight_loops.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA {

// The place of one register in a `Destination`.
struct Slot {
  std::int64_t row;
  std::int64_t column;
  std::int64_t lanes;  // How many of them count.
  bool exists = true;
};

WEFT_INLINE Floats bias_at(const float* bias, std::int64_t column, std::int64_t lanes) {
  return bias != nullptr ? load_some(bias + column, lanes) : Floats{};
}

WEFT_INLINE Floats bias_at(const Destination& to, std::int64_t column, std::int64_t lanes) {
  return bias_at(to.bias, column, lanes);
}

// Whether each register is clamped just before it is stored, even without bounds. On a Zen 3,
// twelve stores in a row hold up the next multiply-adds for 25 cycles, and spaced ones for 3.
inline constexpr bool kSpacesStores = kIsa == Isa::AVX2;

template <int Height, int Width, class V = Floats>
struct RegisterBlock {
  V at[Height][Width];

  // Calls `body(value, y, x)` on each register.
  template <class Body>
  WEFT_INLINE void for_each(const Body& body) {
#pragma GCC unroll 16
    for (int y = 0; y < Height; ++y) {
#pragma GCC unroll 16
      for (int x = 0; x < Width; ++x) body(at[y][x], y, x);
    }
  }

  WEFT_INLINE void start(const V (&line)[Width]) {
    for_each([&](V& sum, int, int x) WEFT_INLINE_LAMBDA { sum = line[x]; });
  }

  // Calls `body(value, address, lanes)` on each register whose `slot_of(y, x)` exists in a matrix.
  template <class T, class SlotOf, class Body>
  WEFT_INLINE void for_each_in(T* matrix, std::int64_t stride, const SlotOf& slot_of,
                               const Body& body) {
    T* line = nullptr;
    for_each([&](V& value, int y, int x) WEFT_INLINE_LAMBDA {
      const Slot first = slot_of(y, 0);
      const Slot slot = slot_of(y, x);
      if (x == 0) line = pinned(matrix + first.row * stride + first.column);
      if (!slot.exists) return;
      body(value,
           bytes_on(line, byte_distance<T>(slot.row - first.row, stride)) +
               (slot.column - first.column),
           slot.lanes);
    });
  }

  template <class SlotOf>
  WEFT_INLINE void add(const float* matrix, std::int64_t stride, const SlotOf& slot_of) {
    for_each_in(matrix, stride, slot_of,
                [](Floats& value, const float* from, std::int64_t lanes)
                    WEFT_INLINE_LAMBDA { value += load_some(from, lanes); });
  }

  // Adds the sums of a product's earlier passes, and then any bias.
  template <class SlotOf>
  WEFT_INLINE void add_earlier(const Destination& to, const SlotOf& slot_of) {
    add(to.data, to.stride, slot_of);
    if (to.bias != nullptr) add(to.bias, 0, slot_of);
  }

  template <class To, class SlotOf>
  WEFT_INLINE void prefetch_residual(const To& to, const SlotOf& slot_of) {
    if (to.residual == nullptr) return;
    for_each_in(to.residual, to.residual_stride, slot_of,
                [](V&, const void* from, std::int64_t)
                    WEFT_INLINE_LAMBDA { __builtin_prefetch(from); });
  }

  // Adds the residual, clamps, and stores each register at `slot_of(y, x)`. The bias is in already.
  template <class SlotOf>
  WEFT_INLINE void finish(const Destination& to, const SlotOf& slot_of) {
    if (to.residual != nullptr) add(to.residual, to.residual_stride, slot_of);
    const Floats low = floats(to.low);
    const Floats high = floats(to.high);
    if constexpr (!kSpacesStores) {
      if (to.low != -__builtin_inff()) [[likely]] {
        bound<at_least>(low);
      }
      if (to.high != __builtin_inff()) bound<at_most>(high);
    }
    for_each_in(to.data, to.stride, slot_of,
                [&](Floats value, float* place, std::int64_t lanes) WEFT_INLINE_LAMBDA {
                  store_lanes(place, kSpacesStores ? clamp(in_turn(value), low, high) : value,
                              lanes);
                });
  }

 private:
  template <Floats (*Keep)(Floats, Floats)>
  WEFT_INLINE void bound(Floats limit) {
    for_each([&](Floats& value, int, int) WEFT_INLINE_LAMBDA { value = Keep(value, limit); });
  }
};

// Ends one row of sums that lie in memory, padded to whole vectors. `start`, if any, is added.
WEFT_INLINE void finish_row(const float* sums, const float* start, const Destination& to,
                            std::int64_t row, std::int64_t columns) {
  for_each_vector(columns, [&](std::int64_t column, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    RegisterBlock<1, 1> result{{{load<Floats>(sums + column)}}};
    if (start != nullptr) result.at[0][0] += load_some(start + column, lanes);
    result.finish(to, [&](int, int) WEFT_INLINE_LAMBDA { return Slot{row, column, lanes}; });
  });
}

}  // namespace weft::cpu::WEFT_ISA
