#include "kernels_neon/pool/sweep_kernels.hpp"

#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

constexpr int kTile = 4;  // Vectors that are folded side by side.
static_assert(kFloatLanes <= kSlidingSlack);

template <class T>
struct Adjacent {
  using Element = T;
  static constexpr bool kSlides = false;
  WEFT_INLINE static std::int64_t step(const Sweep& /*sweep*/) { return 1; }
  WEFT_INLINE static Floats read(const T* from, std::int64_t /*step*/, std::int64_t count) {
    return load_some(from, count);
  }
};

// `Step` is 1, 2, or 0 for any.
template <int Step>
struct Sliding {
  using Element = float;
  static constexpr bool kSlides = true;
  WEFT_INLINE static std::int64_t step(const Sweep& sweep) {
    return Step > 0 ? Step : sweep.lane_step;
  }
  WEFT_INLINE static Floats read(const float* from, std::int64_t step, std::int64_t /*count*/) {
    if constexpr (Step == 1) return load_floats(from);
    if constexpr (Step == 2)
      return alternate_lanes<0>(load_floats(from), load_floats(from + kFloatLanes));
    return from_lanes<Floats>([=](std::int64_t lane) { return from[lane * step]; });
  }
};

template <Fold fold>
WEFT_INLINE Floats start(Floats x) {
  return fold == Fold::SQUARES ? x * x : x;
}

template <Fold fold>
WEFT_INLINE Floats combine(Floats so_far, Floats x) {
  if constexpr (fold == Fold::MAX) return maximum(so_far, x);
  if constexpr (fold == Fold::SUM) return so_far + x;
  if constexpr (fold == Fold::SQUARES) return fma(x, x, so_far);
}

// Vectors are folded in tiles, which lie along the lanes if those are many, and else along the
// positions. A last tile overlaps the one before it, as does a last vector where there are no
// masks.
template <Fold fold, class Reader>
class Sweeper {
 public:
  static void sweep(const Sweep& s) {
    const std::int64_t left_over = s.lanes % kTileLanes;
    const bool overlaps = s.lanes > kTileLanes && left_over > kFloatLanes;
    const std::int64_t tiled = overlaps ? s.lanes : s.lanes - left_over;
    if (tiled > 0) along_lanes(s, tiled);
    for (std::int64_t lane = tiled; lane < s.lanes; lane += kFloatLanes) {
      const std::int64_t count = s.lanes - lane < kFloatLanes ? s.lanes - lane : kFloatLanes;
      if (kHasMasks || s.lanes < kFloatLanes) {
        along_positions(s, lane, count);
      } else {
        along_positions(s, lane + count - kFloatLanes, kFloatLanes);
      }
    }
  }

 private:
  using Element = typename Reader::Element;
  static constexpr std::int64_t kTileLanes = kTile * kFloatLanes;
  static constexpr bool kPartialIsCheap = kLoadsMasked<Element> || Reader::kSlides;

  // How the vectors of a tile follow each other.
  struct Spacing {
    std::int64_t from;
    std::int64_t to;
    std::int64_t lane;
  };

  // Each has a copy of the sweep, which its stores cannot change.
  [[gnu::noinline]] static void along_lanes(const Sweep s, std::int64_t lanes) {
    const std::int64_t step = Reader::step(s);
    for (std::int64_t line = 0; line < s.outer.count; ++line) {
      const Element* from = static_cast<const Element*>(s.from) + line * s.outer.from_step;
      float* to = static_cast<float*>(s.to) + line * s.outer.to_step;
      for (std::int64_t left = s.inner.count; left > 0; --left) {
        for (std::int64_t next = 0; next < lanes; next += kTileLanes) {
          const std::int64_t lane = next < lanes - kTileLanes ? next : lanes - kTileLanes;
          tile<kTile>(s, from + lane * step, to + lane, lane,
                      {kFloatLanes * step, kFloatLanes, kFloatLanes}, kFloatLanes);
        }
        from += s.inner.from_step;
        to += s.inner.to_step;
      }
    }
  }

  [[gnu::noinline]] static void along_positions(const Sweep s, std::int64_t lane,
                                                std::int64_t count) {
    const bool swap = s.outer.count > s.inner.count;
    const Sweep::Positions lines = swap ? s.inner : s.outer;
    const Sweep::Positions along = swap ? s.outer : s.inner;
    for (std::int64_t line = 0; line < lines.count; ++line) {
      const Element* from =
          static_cast<const Element*>(s.from) + line * lines.from_step + lane * Reader::step(s);
      float* to = static_cast<float*>(s.to) + line * lines.to_step + lane;
      std::int64_t left = along.count;
      for (; left >= kTile && (kPartialIsCheap || count == kFloatLanes); left -= kTile) {
        tile<kTile>(s, from, to, lane, {along.from_step, along.to_step, 0},
                    kPartialIsCheap ? count : kFloatLanes);
        from += kTile * along.from_step;
        to += kTile * along.to_step;
      }
      for (; left > 0; --left, from += along.from_step, to += along.to_step) {
        tile<1>(s, from, to, lane, {}, count);
      }
    }
  }

  template <int N>
  WEFT_INLINE static void tile(const Sweep& s, const Element* from, float* to, std::int64_t lane,
                               Spacing spacing, std::int64_t count) {
    const auto read = [&](std::int64_t tap, int i) __attribute__((always_inline)) {
      return Reader::read(from + s.taps.offsets[tap] + i * spacing.from, s.lane_step, count);
    };
    Floats folded[N];
#pragma GCC unroll 4
    for (Floats& one : folded) one = floats(fold == Fold::MAX ? -__builtin_inff() : 0);
    if (s.taps.count > 0) {
#pragma GCC unroll 4
      for (int i = 0; i < N; ++i) folded[i] = start<fold>(read(0, i));
    }
    for (std::int64_t tap = 1; tap < s.taps.count; ++tap) {
#pragma GCC unroll 4
      for (int i = 0; i < N; ++i) folded[i] = combine<fold>(folded[i], read(tap, i));
    }
    if constexpr (fold != Fold::MAX) {
#pragma GCC unroll 4
      for (int i = 0; i < N; ++i) {
        folded[i] *= Reader::kSlides ? load_floats(s.lane_scales + lane + i * spacing.lane)
                                     : floats(s.scale);
        if (s.root) folded[i] = sqrt(folded[i]);
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < N; ++i) store_first(to + i * spacing.to, folded[i], count);
  }
};

template <class T>
SweepKernel adjacent_floats(Fold fold) {
  if (fold == Fold::MAX) return Sweeper<Fold::MAX, Adjacent<T>>::sweep;
  if (fold == Fold::SUM) return Sweeper<Fold::SUM, Adjacent<T>>::sweep;
  return Sweeper<Fold::SQUARES, Adjacent<T>>::sweep;
}

SweepKernel adjacent(Fold fold, DataType type) {
  switch (type) {
    case DataType::I8: return Sweeper<Fold::MAX, Adjacent<std::int8_t>>::sweep;
    case DataType::U8: return Sweeper<Fold::MAX, Adjacent<std::uint8_t>>::sweep;
    case DataType::F16: return adjacent_floats<Half>(fold);
    case DataType::BF16: return adjacent_floats<BFloat16>(fold);
    default: return adjacent_floats<float>(fold);
  }
}

template <int Step>
SweepKernel sliding_by(Fold fold) {
  return fold == Fold::MAX ? Sweeper<Fold::MAX, Sliding<Step>>::sweep
                           : Sweeper<Fold::SUM, Sliding<Step>>::sweep;
}

SweepKernel sliding(Fold fold, std::int64_t lane_step) {
  if (lane_step == 1) return sliding_by<1>(fold);
  return lane_step == 2 ? sliding_by<2>(fold) : sliding_by<0>(fold);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::SweepKernels
weft::cpu::kernels_for<weft::cpu::SweepKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::adjacent, WEFT_ISA::sliding};
}
