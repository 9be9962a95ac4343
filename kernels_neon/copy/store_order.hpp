// A Zen 3 merges stores that follow each other in memory. Any other that is not aligned takes twice
// as long, and if it starts within a word of four bytes, it also waits for the last to that word.
#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

inline constexpr bool kMergesStores = kIsa == Isa::AVX2;

template <int Bytes>
struct Unaligned {
  using Type [[gnu::vector_size(Bytes), gnu::aligned(1), gnu::may_alias]] = std::uint8_t;
};

// As `store`. Where that matters, the compiler keeps such stores in the order of the source.
template <class V>
WEFT_INLINE void store_in_order(std::byte* to, V v) {
  if constexpr (kMergesStores) {
    using Bytes = typename Unaligned<sizeof(V)>::Type;
    *reinterpret_cast<volatile Bytes*>(to) = bit_cast<Vector<std::uint8_t, sizeof(V)>>(v);
  } else {
    store(to, v);
  }
}

}  // namespace weft::cpu::WEFT_ISA
