// Moving values between lanes, and from narrow unsigned lanes to wide ones.
#pragma once

#include <utility>

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

template <std::size_t Bytes>
using UnsignedOfSize =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>;

template <class V, class Lane, std::size_t... I>
WEFT_INLINE V from_lanes(const Lane& lane, std::index_sequence<I...> /*lanes*/) {
  return V{static_cast<LaneOf<V>>(lane(I))...};
}

// The vector whose lane `i` is `lane(i)`.
template <class V, class Lane>
WEFT_INLINE V from_lanes(const Lane& lane) {
  return from_lanes<V>(lane, std::make_index_sequence<kLanesOf<V>>{});
}

template <int First, int Stride, class V, std::size_t... I>
WEFT_INLINE auto pick_lanes(V a, V b, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + Stride * I)...);
}

// AVX2 shuffles cheaply only within each 16 bytes of a register, its parts.
inline constexpr int kRegisterParts = kIsa == Isa::AVX2 ? 2 : 1;

// In each part: every other lane of that part of `a` and then of `b`, starting at lane `First`.
template <int First, class V>
WEFT_INLINE V alternate_lanes_of_parts(V a, V b) {
#if defined(WEFT_ISA_AVX2)
  constexpr int kBytes = sizeof(LaneOf<V>);
  if constexpr (kBytes == 8) {
    return __builtin_shufflevector(a, b, First, 4 + First, 2 + First, 6 + First);
  } else if constexpr (kBytes == 4) {
    return bit_cast<V>(
        _mm256_shuffle_ps(bit_cast<Floats>(a), bit_cast<Floats>(b), First == 0 ? 0x88 : 0xdd));
  } else {
    const auto widened = [](V v) __attribute__((always_inline)) {
      const auto pairs = bit_cast<Register<UnsignedOfSize<2 * kBytes>>>(v);
      return bit_cast<__m256i>(First == 0 ? pairs & ((1 << 8 * kBytes) - 1) : pairs >> 8 * kBytes);
    };
    return bit_cast<V>(kBytes == 2 ? _mm256_packus_epi32(widened(a), widened(b))
                                   : _mm256_packus_epi16(widened(a), widened(b)));
  }
#else
  return pick_lanes<First, 2>(a, b, std::make_index_sequence<kLanesOf<V>>{});
#endif
}

// Each part of `v` has a piece from each of `Sources` registers. This puts those of each together.
template <int Sources, class V>
WEFT_INLINE V by_source(V v) {
  if constexpr (kRegisterParts == 1) {
    return v;
  } else if constexpr (Sources == 2) {
    const auto pieces = bit_cast<Register<std::uint64_t>>(v);
    return bit_cast<V>(__builtin_shufflevector(pieces, pieces, 0, 2, 1, 3));
  } else {
    static_assert(Sources == 4);
    const auto pieces = bit_cast<Register<std::uint32_t>>(v);
    return bit_cast<V>(__builtin_shufflevector(pieces, pieces, 0, 4, 1, 5, 2, 6, 3, 7));
  }
}

// Every other lane of the registers `a` and then `b`, starting at lane `First`. As one shuffle, GCC
// 12 would cross the parts twice.
template <int First, class V>
WEFT_INLINE V alternate_lanes(V a, V b) {
  return by_source<2>(alternate_lanes_of_parts<First>(a, b));
}

// Half a register of unsigned lanes as a whole one. GCC 12 converts lane by lane unless told how.
template <class V>
WEFT_INLINE auto zero_extend(V v) {
  constexpr std::size_t kBytes = sizeof(LaneOf<V>);
  using Wide = Register<UnsignedOfSize<2 * kBytes>>;
  static_assert(2 * sizeof(V) == kVectorBytes && std::is_unsigned_v<LaneOf<V>>);
#if defined(WEFT_ISA_NEON)
  if constexpr (kBytes == 1) return bit_cast<Wide>(vmovl_u8(v));
  if constexpr (kBytes == 2) return bit_cast<Wide>(vmovl_u16(v));
  if constexpr (kBytes == 4) return bit_cast<Wide>(vmovl_u32(v));
#elif defined(WEFT_ISA_AVX512)
  const auto bits = bit_cast<__m256i>(v);
  if constexpr (kBytes == 1) return bit_cast<Wide>(_mm512_cvtepu8_epi16(bits));
  if constexpr (kBytes == 2) return bit_cast<Wide>(_mm512_maskz_cvtepu16_epi32(kAllLanes, bits));
  if constexpr (kBytes == 4) return bit_cast<Wide>(_mm512_maskz_cvtepu32_epi64(0xff, bits));
#elif defined(WEFT_ISA_AVX2)
  const auto bits = bit_cast<__m128i>(v);
  if constexpr (kBytes == 1) return bit_cast<Wide>(_mm256_cvtepu8_epi16(bits));
  if constexpr (kBytes == 2) return bit_cast<Wide>(_mm256_cvtepu16_epi32(bits));
  if constexpr (kBytes == 4) return bit_cast<Wide>(_mm256_cvtepu32_epi64(bits));
#else
  return convert<LaneOf<Wide>>(v);
#endif
}

// A register of unsigned `T` from lanes of half, the same or twice its size.
template <class T, class From>
WEFT_INLINE Register<T> load_resized(const From* from) {
  constexpr int kLanes = kLanesOf<Register<T>>;
  if constexpr (sizeof(From) < sizeof(T)) {
    return zero_extend(load<Vector<From, kLanes>>(from));
  } else if constexpr (sizeof(From) > sizeof(T)) {
    return alternate_lanes<0>(load<Register<T>>(from), load<Register<T>>(from + kLanes / 2));
  } else {
    return load<Register<T>>(from);
  }
}

// A register of narrow lanes fills several registers of `T`; this is number `Piece` of them.
template <class T, int Piece, class V>
WEFT_INLINE Register<T> widened_piece(V v) {
  constexpr int kPiecesPerHalf = kLanesOf<V> / kLanesOf<Register<T>> / 2;
  if constexpr (kPiecesPerHalf == 0) {
    return v;
  } else {
    constexpr int kHalf = kLanesOf<V> / 2;
    const auto half =
        pick_lanes<Piece / kPiecesPerHalf * kHalf, 1>(v, v, std::make_index_sequence<kHalf>{});
    return widened_piece<T, Piece % kPiecesPerHalf>(zero_extend(half));
  }
}

}  // namespace weft::cpu::WEFT_ISA
