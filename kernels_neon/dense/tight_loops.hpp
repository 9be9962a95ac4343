// Small means of keeping a kernel's inner loop free of anything but its work.
#pragma once

#include <utility>

#include "kernels_neon/cache_line.hpp"
#include "kernels_neon/simd/simd.hpp"
#include "kernels_neon/simd/steering.hpp"

namespace weft::cpu::WEFT_ISA {

// Into the second-level cache. Any address will do: a prefetch never faults.
WEFT_INLINE void prefetch_for_later(const void* address) { __builtin_prefetch(address, 0, 2); }

// Calls `body(index)` for each index below `Count`, with the index as a constant.
template <int Count, class Body>
WEFT_INLINE void unrolled(const Body& body) {
  [&]<int... Index>(std::integer_sequence<int, Index...>) WEFT_INLINE_LAMBDA {
    (body(std::integral_constant<int, Index>{}), ...);
  }(std::make_integer_sequence<int, Count>{});
}

WEFT_INLINE std::int64_t smaller(std::int64_t a, std::int64_t b) { return a < b ? a : b; }

// The same vector, but not before all earlier stores: the compiler keeps the order of the source.
template <class V>
WEFT_INLINE V in_turn(V value) {
#if defined(WEFT_ISA_AVX2)
  asm volatile("" : "+v"(value) : : "memory");
#endif
  return value;
}

// `count` strides of `T` in bytes.
template <class T = float>
WEFT_INLINE std::int64_t byte_distance(std::int64_t count, std::int64_t stride) {
  return count == 0 ? 0 : pinned(count * stride * std::int64_t{sizeof(T)});
}

template <class T>
WEFT_INLINE T* bytes_on(T* first, std::int64_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(first) + bytes);
}

// As `store_first`, but GCC gives this form indexed addressing on AArch64.
WEFT_INLINE void store_lanes(float* to, Floats value, std::int64_t lanes) {
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    Floats value;
  };
  if (lanes != kFloatLanes) return store_first(to, value, lanes);
  reinterpret_cast<Unaligned*>(to)->value = value;
}

// Bit `i` says whether position `first + i` lies in [0, extent), for `i` below `count`.
WEFT_INLINE std::uint32_t inside_mask(std::int64_t first, int count, std::int64_t extent) {
  const auto below = [&](std::int64_t bits) WEFT_INLINE_LAMBDA {
    return (1U << (bits < 0 ? 0 : bits > count ? count : bits)) - 1;
  };
  return below(extent - first) & ~below(-first);
}

}  // namespace weft::cpu::WEFT_ISA
