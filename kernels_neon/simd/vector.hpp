// The vector type. Arithmetic, comparison, `?:`, shuffles and conversion come from the compiler's
// vector extension, so an instruction set's file holds only what that cannot express.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <weft/data_type.hpp>

#include "kernels_neon/kernel_table.hpp"

#define WEFT_INLINE [[gnu::always_inline]] inline

namespace weft::cpu::WEFT_ISA {

template <class T, int N>
struct VectorOf {
  using Type [[gnu::vector_size(N * sizeof(T))]] = T;
};

// `N` lanes of `T`; `N` is a power of two.
template <class T, int N>
using Vector = typename VectorOf<T, N>::Type;

template <class V>
using LaneOf = std::remove_cvref_t<decltype(V{}[0])>;

template <class V>
inline constexpr int kLanesOf = sizeof(V) / sizeof(LaneOf<V>);

template <class To, class From>
WEFT_INLINE To bit_cast(From from) {
  return __builtin_bit_cast(To, from);
}

// Each lane converted as a scalar would be: floats truncate, integers wrap.
template <class T, class V>
WEFT_INLINE Vector<T, kLanesOf<V>> convert(V v) {
  return __builtin_convertvector(v, Vector<T, kLanesOf<V>>);
}

// Neither needs alignment.
template <class V>
WEFT_INLINE V load(const void* from) {
  V v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

template <class V>
WEFT_INLINE void store(void* to, V v) {
  __builtin_memcpy(to, &v, sizeof v);
}

template <class V>
WEFT_INLINE V splat(LaneOf<V> value) {
  return value - V{};
}

// Copies fewer than `2 * Step` bytes in power-of-two steps, with no call.
template <std::size_t Step>
WEFT_INLINE void copy_short(void* to, const void* from, std::size_t bytes) {
  if (bytes >= 2 * Step) __builtin_unreachable();
  if (bytes >= Step) {
    __builtin_memcpy(to, from, Step);
    __builtin_memcpy(static_cast<char*>(to) + bytes - Step,
                     static_cast<const char*>(from) + bytes - Step, Step);
  } else if constexpr (Step > 1) {
    copy_short<Step / 2>(to, from, bytes);
  }
}

}  // namespace weft::cpu::WEFT_ISA
