// Stores that go around the caches, and so need not wait for the old contents of their lines. Arm's
// cores do that on their own for long runs of stores.
#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

inline constexpr bool kCanStream = kIsa == Isa::AVX2 || kIsa == Isa::AVX512;

// Stores the first `count` lanes. They and `to` are multiples of 16 bytes, and the other bytes of
// their lines are stored soon before or after.
WEFT_INLINE void store_streaming(float* to, Floats v, std::int64_t count = kFloatLanes) {
#if defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)
  _mm_stream_ps(to, __builtin_shufflevector(v, v, 0, 1, 2, 3));
  if (count > 4) _mm_stream_ps(to + 4, __builtin_shufflevector(v, v, 4, 5, 6, 7));
#if defined(WEFT_ISA_AVX512)
  if (count > 8) _mm_stream_ps(to + 8, __builtin_shufflevector(v, v, 8, 9, 10, 11));
  if (count > 12) _mm_stream_ps(to + 12, __builtin_shufflevector(v, v, 12, 13, 14, 15));
#endif
#else
  store_first(to, v, count);
#endif
}

// `memcpy` with such stores, for any alignment.
inline void copy_streaming(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(to) % kVectorBytes;
  std::size_t done = head < bytes ? head : bytes;
  __builtin_memcpy(to, from, done);
  for (; done + kVectorBytes <= bytes; done += kVectorBytes) {
    store_streaming(reinterpret_cast<float*>(to + done), load<Floats>(from + done));
  }
  __builtin_memcpy(to + done, from + done, bytes - done);
}

// Orders such stores before any that follow, so that other threads see them.
inline void finish_streaming() {
#if defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)
  _mm_sfence();
#endif
}

}  // namespace weft::cpu::WEFT_ISA
