// Gathers from a short stretch of memory by loading it whole and permuting it in registers, which
// is several times faster than a gather instruction, and exists on NEON. Each set gives:
//
//   kLookupBytes                       the longest stretch
//   Lookup load_lookup(from, bytes)    nothing past `bytes` is read
//   look_up_bits<Size>(table, index)   in each lane's top `Size` bytes, element `index`; 0 for -1
#pragma once

#include "kernels_neon/simd/prefetch.hpp"

namespace weft::cpu::WEFT_ISA {

using LookupBits = Vector<std::uint32_t, kFloatLanes>;

#if defined(WEFT_ISA_NEON)

inline constexpr int kLookupBytes = 64;
using Lookup = uint8x16x4_t;

[[gnu::noinline]] inline Lookup load_short_lookup(const void* from, std::int64_t bytes) {
  std::uint8_t padded[kLookupBytes] = {};
  copy_short<kLookupBytes / 2>(padded, from, bytes);
  return vld1q_u8_x4(padded);
}

WEFT_INLINE Lookup load_lookup(const void* from, std::int64_t bytes) {
  if (bytes == kLookupBytes) return vld1q_u8_x4(static_cast<const std::uint8_t*>(from));
  return load_short_lookup(from, bytes);
}

template <int Size>
WEFT_INLINE LookupBits look_up_bits(const Lookup& table, Ints index) {
  constexpr std::uint32_t kByteInElement = 0x03020100U << (32 - 8 * Size);
  const LookupBits bytes = bit_cast<LookupBits>(index) * (0x01010101U * Size) + kByteInElement;
  return bit_cast<LookupBits>(vqtbl4q_u8(table, bit_cast<uint8x16_t>(bytes)));
}

#elif defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)

inline constexpr int kLookupBytes = 2 * kVectorBytes;

struct Lookup {
  Register<long long> low;
  Register<long long> high;
};

WEFT_INLINE Lookup load_lookup(const void* from, std::int64_t bytes) {
  const auto part = [&](std::int64_t start) {
    const std::int64_t count = bytes - start < kVectorBytes ? bytes - start : kVectorBytes;
    return bit_cast<Register<long long>>(
        load_first<Register<char>>(static_cast<const char*>(from) + start, count));
  };
  return {part(0), bytes > kVectorBytes ? part(kVectorBytes) : Register<long long>{}};
}

// Without VBMI only whole words move, so a smaller element is shifted out of its word.
template <int Size>
WEFT_INLINE LookupBits look_up_bits(const Lookup& table, Ints index) {
  constexpr int kPerWord = 4 / Size;
  const auto word = bit_cast<Register<long long>>(index >> (kPerWord / 2));
#if defined(WEFT_ISA_AVX512)
  const auto words = bit_cast<LookupBits>(
      _mm512_maskz_permutex2var_epi32(~_mm512_movepi32_mask(word), table.low, word, table.high));
#else
  const auto low = bit_cast<LookupBits>(_mm256_permutevar8x32_epi32(table.low, word));
  const auto high = bit_cast<LookupBits>(_mm256_permutevar8x32_epi32(table.high, word));
  const LookupBits words = (index < kFloatLanes * kPerWord ? low : high) & (index >= 0);
#endif
  return words << bit_cast<LookupBits>((~index & (kPerWord - 1)) * (8 * Size));
}

#else

// There is no permutation to rely on, so the table stays in memory and may be long.
inline constexpr int kLookupBytes = 1 << 16;
using Lookup = const char*;

WEFT_INLINE Lookup load_lookup(const void* from, std::int64_t /*bytes*/) {
  return static_cast<Lookup>(from);
}

template <int Size>
WEFT_INLINE LookupBits look_up_bits(Lookup table, Ints index) {
  using Element = std::conditional_t<Size == 1, std::uint8_t,
                                     std::conditional_t<Size == 2, std::uint16_t, std::uint32_t>>;
  const Ints wanted = index >= 0;
  const auto elements = each_lane<LookupBits>(
      index & wanted, [&](int at) -> std::uint32_t { return load<Element>(table + at * Size); });
  return (elements & wanted) << (32 - 8 * Size);
}

#endif

// Asks for the cache lines of a table that will be loaded soon, where that is known to help.
WEFT_INLINE void prefetch_lookup(const void* from) {
  if constexpr (kIsa == Isa::AVX2 || kIsa == Isa::AVX512) prefetch_lines<kLookupBytes>(from);
}

// Elements `index` of a table of `T`, as floats and without dequantising; 0 where `index` is -1.
template <class T>
WEFT_INLINE Floats look_up(const Lookup& table, Ints index) {
  constexpr int kSpareBits = 32 - 8 * sizeof(T);
  const LookupBits bits = look_up_bits<sizeof(T)>(table, index);
  if constexpr (std::is_same_v<T, float>) {
    return bit_cast<Floats>(bits);
  } else if constexpr (std::is_same_v<T, Half>) {
    return from_half(convert<std::uint16_t>(bits >> kSpareBits));
  } else if constexpr (std::is_signed_v<T>) {
    return convert<float>(bit_cast<Ints>(bits) >> kSpareBits);
  } else if constexpr (kSpareBits > 0) {
    return convert<float>(bit_cast<Ints>(bits >> kSpareBits));
  } else {
    return convert<float>(bits);
  }
}

}  // namespace weft::cpu::WEFT_ISA
