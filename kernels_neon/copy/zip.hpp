// Interleaving and transposing vectors in registers. Each `Span` lanes are worked on by themselves.
#pragma once

#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA {

// Within each `Span` lanes of two vectors: one half of each, taking turns by `Grain` lanes.
template <int Lanes, int Span, int Grain, int Half>
struct Zipped {
  static constexpr int of(int lane) {
    const int turn = lane % Span / Grain;
    return turn % 2 * Lanes + lane / Span * Span + Half * Span / 2 + turn / 2 * Grain +
           lane % Grain;
  }
};

template <int Parity>
struct EveryOther {
  static constexpr int of(int lane) { return 2 * lane + Parity; }
};

// Within each span: the units of each of `Ways` planes, together.
template <int Span, int Ways>
struct Sorted {
  static constexpr int of(int lane) {
    constexpr int kEach = Span / Ways;
    return lane / Span * Span + lane % kEach * Ways + lane % Span / kEach;
  }
};

// Interleaves a power of two of vectors, by as many perfect shuffles as that power.
template <int Ways, int Span, int Grain = 1, class V>
WEFT_INLINE void zip_rounds(V* v) {
#pragma GCC unroll 4
  for (int round = 1; round < Ways; round *= 2) {
    V next[Ways];
#pragma GCC unroll 8
    for (int i = 0; i < Ways / 2; ++i) {
      next[2 * i] = permute<Zipped<kLanesOf<V>, Span, Grain, 0>>(v[i], v[i + Ways / 2]);
      next[2 * i + 1] = permute<Zipped<kLanesOf<V>, Span, Grain, 1>>(v[i], v[i + Ways / 2]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < Ways; ++i) v[i] = next[i];
  }
}

template <int Ways, class V>
WEFT_INLINE void unzip_rounds(V* v) {
#pragma GCC unroll 4
  for (int round = 1; round < Ways; round *= 2) {
    V next[Ways];
#pragma GCC unroll 8
    for (int i = 0; i < Ways / 2; ++i) {
      next[i] = permute<EveryOther<0>>(v[2 * i], v[2 * i + 1]);
      next[i + Ways / 2] = permute<EveryOther<1>>(v[2 * i], v[2 * i + 1]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < Ways; ++i) v[i] = next[i];
  }
}

// In three interleaved vectors, the units of one plane all lie in different lanes. So three ways
// take one permutation per plane, to or from those lanes, and some blending.
template <int Span, int Plane>
struct FromThirds {
  static constexpr int of(int lane) { return lane / Span * Span + (3 * lane + Plane) % Span; }
};

template <int Span, int Plane>
struct ToThirds {
  static constexpr int of(int lane) {
    int place = lane % Span;
    while (place % 3 != Plane) place += Span;
    return lane / Span * Span + place / 3;
  }
};

// The lanes of interleaved vector `Index` that hold units of `Plane`.
template <class V, int Span, int Index, int Plane>
WEFT_INLINE auto lanes_of_plane() {
  return (kLaneNumbers<V> % Span + Index * Span) % 3 == Plane;
}

template <int Lanes, int Span, int Index, int Plane>
struct Blended {
  static constexpr int of(int lane) {
    return (lane % Span + Index * Span) % 3 == Plane ? lane : Lanes + lane;
  }
};

// `a` and `b` each in the lanes of a plane of an interleaved vector, and `c` in the others. Written
// as permutations, AVX2's blends need no registers for their masks.
template <int Span, int IndexA, int PlaneA, int IndexB, int PlaneB, class V>
WEFT_INLINE V blend_three(V a, V b, V c) {
  if constexpr (kIsa == Isa::AVX2) {
    const V rest = permute<Blended<kLanesOf<V>, Span, IndexB, PlaneB>>(b, c);
    return permute<Blended<kLanesOf<V>, Span, IndexA, PlaneA>>(a, rest);
  } else {
    return lanes_of_plane<V, Span, IndexA, PlaneA>()   ? a
           : lanes_of_plane<V, Span, IndexB, PlaneB>() ? b
                                                       : c;
  }
}

template <int Span, int Index, class V>
WEFT_INLINE V blend_planes(V a, V b, V c) {
  return blend_three<Span, Index, 0, Index, 1>(a, b, c);
}

template <int Span, int Plane, class V>
WEFT_INLINE V extract_plane(V a, V b, V c) {
  const V units = blend_three<Span, 0, Plane, 1, Plane>(a, b, c);
  return permute<FromThirds<Span, Plane>>(units, units);
}

template <int Span, class V>
WEFT_INLINE void interleave_three(V& a, V& b, V& c) {
  const V first = permute<ToThirds<Span, 0>>(a, a);
  const V second = permute<ToThirds<Span, 1>>(b, b);
  const V third = permute<ToThirds<Span, 2>>(c, c);
  a = blend_planes<Span, 0>(first, second, third);
  b = blend_planes<Span, 1>(first, second, third);
  c = blend_planes<Span, 2>(first, second, third);
}

template <int Span, class V>
WEFT_INLINE void deinterleave_three(V& a, V& b, V& c) {
  const V first = extract_plane<Span, 0>(a, b, c);
  const V second = extract_plane<Span, 1>(a, b, c);
  c = extract_plane<Span, 2>(a, b, c);
  a = first;
  b = second;
}

// From a vector of each plane to the same units, taking turns. Nine ways are two rounds of three.
template <int Ways, class V, int Span = kLanesOf<V>>
WEFT_INLINE void interleave(V (&v)[Ways]) {
  if constexpr (Ways % 3 == 0) {
#pragma GCC unroll 2
    for (int apart = Ways / 3; apart > 0; apart /= 3) {
#pragma GCC unroll 3
      for (int trio = 0; trio < Ways / 3; ++trio) {
        const int i = apart == 1 ? 3 * trio : trio;
        interleave_three<Span>(v[i], v[i + apart], v[i + 2 * apart]);
      }
    }
  } else {
    zip_rounds<Ways, Span>(v);
  }
}

template <int Ways, class V, int Span = kLanesOf<V>>
WEFT_INLINE void deinterleave(V (&v)[Ways]) {
  if constexpr (Ways % 3 == 0) {
#pragma GCC unroll 2
    for (int apart = 1; apart < Ways; apart *= 3) {
#pragma GCC unroll 3
      for (int trio = 0; trio < Ways / 3; ++trio) {
        const int i = apart == 1 ? 3 * trio : trio;
        deinterleave_three<Span>(v[i], v[i + apart], v[i + 2 * apart]);
      }
    }
  } else if constexpr (Span < kLanesOf<V>) {
#pragma GCC unroll 4
    for (V& records : v) records = permute<Sorted<Span, Ways>>(records, records);
    zip_rounds<Ways, Span, Span / Ways>(v);
  } else {
    unzip_rounds<Ways>(v);
  }
}

// Transposes the square whose rows are `row(i)`, and gives `take(i, column)` its columns. x86
// shuffles are cheap within 16 bytes, so a wider square first transposes its parts of that size.
template <class V>
WEFT_INLINE void transpose(const auto& row, const auto& take) {
  constexpr int kParts = sizeof(V) > 16 ? sizeof(V) / 16 : 1;
  constexpr int kSide = kLanesOf<V> / kParts;
  V parts[kParts][kSide];
#pragma GCC unroll 4
  for (int part = 0; part < kParts; ++part) {
    V v[kSide];
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) v[i] = row(part * kSide + i);
    zip_rounds<kSide, kSide>(v);
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) parts[part][i] = v[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) {
    using Words = Vector<std::uint64_t, sizeof(V) / 8>;
    Words words[kParts];
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) words[part] = bit_cast<Words>(parts[part][i]);
    if constexpr (kParts > 1) zip_rounds<kParts, kLanesOf<Words>, 2>(words);
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) take(part * kSide + i, bit_cast<V>(words[part]));
  }
}

template <int Side, class V>
WEFT_INLINE void transpose(V (&v)[Side]) {
  transpose<V>([&](int i) { return v[i]; }, [&](int i, V column) { v[i] = column; });
}

}  // namespace weft::cpu::WEFT_ISA
