// The vector layer, for files that are compiled once per instruction set. The build sets WEFT_ISA
// to the set's namespace. Each set's header gives:
//
//   kIsa, kVectorBytes, kVectorRegisters, kHasMasks
//   Floats, Ints, HalfBits      one register of float32, and as many int32 and float16 lanes
//   fma(a, b, c)                a b + c; rounded once, except in the portable form
//   at_least, at_most           a NaN in the first argument stays
//   sqrt, round, floor          `round` takes ties to even
//   from_half, to_half
#pragma once

#if defined(WEFT_ISA_NEON)
#include "kernels_neon/simd/neon.hpp"
#elif defined(WEFT_ISA_AVX512)
#include "kernels_neon/simd/avx512.hpp"
#elif defined(WEFT_ISA_AVX2)
#include "kernels_neon/simd/avx2.hpp"
#else
#include "kernels_neon/simd/portable.hpp"
#endif

namespace weft::cpu::WEFT_ISA {

inline constexpr int kFloatLanes = kLanesOf<Floats>;

// One whole register of `T`.
template <class T>
using Register = Vector<T, kVectorBytes / sizeof(T)>;

template <class V>
V load_masked(const void* from, std::size_t bytes);
template <class V>
void store_masked(void* to, V v, std::size_t bytes);

// The first `count` lanes, from none to all; the rest are zero. Nothing past them is read.
template <class V>
WEFT_INLINE V load_first(const void* from, std::int64_t count) {
  const std::size_t bytes = count * sizeof(LaneOf<V>);
  if constexpr (kHasMasks && sizeof(V) >= 16) {
    return load_masked<V>(from, bytes);
  } else {
    if (bytes == sizeof(V)) return load<V>(from);
    V v{};
    copy_short<sizeof(V) / 2>(&v, from, bytes);
    return v;
  }
}

template <class V>
WEFT_INLINE void store_first(void* to, V v, std::int64_t count) {
  const std::size_t bytes = count * sizeof(LaneOf<V>);
  if (bytes == sizeof(V)) return store(to, v);
  if constexpr (kHasMasks && sizeof(V) >= 16) {
    store_masked(to, v, bytes);
  } else {
    const V spilled = v;
    copy_short<sizeof(V) / 2>(to, &spilled, bytes);
  }
}

// Calls `body(start, count)` for each run of `Lanes` among `total` indices, then for the shorter
// rest. In the first kind of call `count` is a constant, so one body serves vectors and tail alike.
template <int Lanes = kFloatLanes, class Body>
[[gnu::flatten]] WEFT_INLINE void for_each_vector(std::int64_t total, const Body& body) {
  std::int64_t start = 0;
  for (; start + Lanes <= total; start += Lanes) {
    body(start, std::integral_constant<std::int64_t, Lanes>{});
  }
  if (start < total) body(start, total - start);
}

WEFT_INLINE Floats floats(float value) { return splat<Floats>(value); }

WEFT_INLINE Floats abs(Floats x) { return bit_cast<Floats>(bit_cast<Ints>(x) & 0x7fffffff); }

WEFT_INLINE Floats clamp(Floats x, Floats low, Floats top) {
  return at_most(at_least(x, low), top);
}

// NaN if either is.
WEFT_INLINE Floats maximum(Floats a, Floats b) {
  if constexpr (kIsa == Isa::NEON) return at_least(a, b);
  return b == b ? at_least(a, b) : b;  // NOLINT(misc-redundant-expression): false for NaN.
}

WEFT_INLINE Floats minimum(Floats a, Floats b) {
  if constexpr (kIsa == Isa::NEON) return at_most(a, b);
  return b == b ? at_most(a, b) : b;  // NOLINT(misc-redundant-expression): false for NaN.
}

}  // namespace weft::cpu::WEFT_ISA
