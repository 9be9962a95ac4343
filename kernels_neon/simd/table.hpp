// Picking lanes from a table of a few vectors, by indices known only at run time.
//
//   ByteLookup       16 bytes, if `kHasLookup`
//   WideLookup       the widest vector, in lanes that may be wider than a byte. With AVX2, each
//                    vector of its tables holds 16 bytes twice.
//   WideByteLookup   the widest in bytes, if `has_wide_byte_lookup()`
#pragma once

#include "kernels_neon/simd/halves.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA {

using ByteLookup = Vector<std::uint8_t, 16>;

// Each set gives `lookup_in` for tables of one vector, and of up to `kLookupVectors`. On x86 its
// indices wrap around the table.
#if defined(WEFT_ISA_NEON)

template <class V>
inline constexpr int kLookupVectors = 4;
using WideLookup = ByteLookup;

template <int Count>
WEFT_INLINE ByteLookup lookup_in(const ByteLookup* table, ByteLookup index) {
  if constexpr (Count == 1) return vqtbl1q_u8(table[0], index);
  if constexpr (Count == 2) return vqtbl2q_u8({table[0], table[1]}, index);
  if constexpr (Count == 3) return vqtbl3q_u8({table[0], table[1], table[2]}, index);
  if constexpr (Count == 4) return vqtbl4q_u8({table[0], table[1], table[2], table[3]}, index);
}

#elif defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)

template <class V>
inline constexpr int kLookupVectors = sizeof(V) == 64 ? 2 : 1;

template <int Count>
WEFT_INLINE ByteLookup lookup_in(const ByteLookup* table, ByteLookup index) {
  return bit_cast<ByteLookup>(
      _mm_shuffle_epi8(bit_cast<__m128i>(*table), bit_cast<__m128i>(index)));
}

#else

template <class V>
inline constexpr int kLookupVectors = 0;
using WideLookup = ByteLookup;

#endif

#if defined(WEFT_ISA_AVX512)

using WideLookup = Register<std::uint16_t>;
using WideByteLookup = Register<std::uint8_t>;

template <int Count>
WEFT_INLINE WideLookup lookup_in(const WideLookup* table, WideLookup index) {
  const auto lanes = bit_cast<__m512i>(index);
  const auto first = bit_cast<__m512i>(table[0]);
  return bit_cast<WideLookup>(
      Count == 1 ? _mm512_permutexvar_epi16(lanes, first)
                 : _mm512_permutex2var_epi16(first, lanes, bit_cast<__m512i>(table[Count - 1])));
}

// VBMI came with Ice Lake and Zen 4. It is written as assembly, so that the compiler never uses it
// in code that older processors run.
inline bool has_wide_byte_lookup() { return __builtin_cpu_supports("avx512vbmi"); }

template <int Count>
WEFT_INLINE WideByteLookup lookup_in(const WideByteLookup* table, WideByteLookup index) {
  WideByteLookup picked = index;
  if constexpr (Count == 1) {
    asm("vpermb %2, %1, %0" : "=v"(picked) : "v"(index), "v"(table[0]));
  } else {
    asm("vpermi2b %2, %1, %0" : "+v"(picked) : "v"(table[0]), "v"(table[1]));
  }
  return picked;
}

#else

using WideByteLookup = ByteLookup;
inline bool has_wide_byte_lookup() { return false; }

#endif

#if defined(WEFT_ISA_AVX2)

using WideLookup = Register<std::uint8_t>;

template <int Count>
WEFT_INLINE WideLookup lookup_in(const WideLookup* table, WideLookup index) {
  return bit_cast<WideLookup>(
      _mm256_shuffle_epi8(bit_cast<__m256i>(*table), bit_cast<__m256i>(index)));
}

#endif

// The bytes that each vector adds to a table.
template <class V>
inline constexpr int kTableBytes = kInHalves<V> ? 16 : sizeof(V);

template <class V>
WEFT_INLINE V load_table(const void* from) {
  if constexpr (kInHalves<V>) {
    return load_twice<V>(from);
  } else {
    return load<V>(from);
  }
}

// Unlike `?:`, it needs none of AVX-512's few mask registers.
template <class V>
WEFT_INLINE V select_bits(V mask, V if_set, V if_clear) {
  return (if_set & mask) | (if_clear & ~mask);
}

// Lane i is lane `index[i]` of a table of up to four vectors, or six of 16 bytes on x86.
template <int Count, class V>
WEFT_INLINE V lookup(const V* table, V index) {
  if constexpr (Count <= kLookupVectors<V>) {
    return lookup_in<Count>(table, index);
  } else if constexpr (kTableBytes<V> == 16) {
    // x86 gives zero for an index whose top bit is set.
    V picked{};
#pragma GCC unroll 6
    for (int i = 0; i < Count; ++i) {
      picked |= lookup_in<1>(table + i, index | bit_cast<V>(index / 16 != std::uint8_t(i)));
    }
    return picked;
  } else {
    constexpr int kFirst = Count > 2 ? 2 : 1;
    return select_bits(bit_cast<V>((index & kFirst * kLanesOf<V>) == 0),
                       lookup<kFirst>(table, index), lookup<Count - kFirst>(table + kFirst, index));
  }
}

// Stores the bytes whose bits are set: any of a vector of 64, otherwise its first.
template <class V>
WEFT_INLINE void store_bytes(void* to, V v, std::uint64_t bytes) {
#if defined(WEFT_ISA_AVX512)
  if constexpr (sizeof(V) == 64) return _mm512_mask_storeu_epi8(to, bytes, bit_cast<__m512i>(v));
#endif
  store_first(to, v, __builtin_ctzll(~bytes) / sizeof(LaneOf<V>));
}

}  // namespace weft::cpu::WEFT_ISA
