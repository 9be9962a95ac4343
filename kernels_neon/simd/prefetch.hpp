// Asking for cache lines before they are needed. Any address will do: a prefetch never faults.
#pragma once

#include "kernels_neon/cache_line.hpp"
#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

template <int Bytes>
WEFT_INLINE void prefetch_lines(const void* start) {
#pragma GCC unroll 8
  for (int at = 0; at < Bytes; at += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(start) + at);
  }
}

template <int Count>
WEFT_INLINE void prefetch_each(const std::byte* start, const std::int64_t (&offsets)[Count]) {
#pragma GCC unroll 9
  for (const std::int64_t offset : offsets) __builtin_prefetch(start + offset);
}

// Asks for what lies `bytes` after `place(i)`, for each `i` below `Count`. It does
// nothing if `bytes` is 0, or where it is not known to help.
template <int Count, class Place>
WEFT_INLINE void prefetch_after(std::int64_t bytes, const Place& place) {
  if ((kIsa != Isa::AVX2 && kIsa != Isa::AVX512) || __builtin_expect(bytes == 0, 1)) return;
#pragma GCC unroll 8
  for (int i = 0; i < Count; ++i) {
    __builtin_prefetch(reinterpret_cast<const char*>(place(i)) + bytes);
  }
}

// Whether `fetches_from_last_cache` can be true.
inline constexpr bool kFetchesRuns = kIsa == Isa::AVX512;

// If `wanted`, asks for `Count` elements that a pass at `run` will soon come to.
template <int Count, class T>
WEFT_INLINE void prefetch_run(bool wanted, const T* run) {
  constexpr int kLeadBytes = 2 << 10;
  if (!kFetchesRuns || !wanted) return;
  prefetch_lines<Count * sizeof(T)>(reinterpret_cast<const char*>(run) + kLeadBytes);
}

}  // namespace weft::cpu::WEFT_ISA
