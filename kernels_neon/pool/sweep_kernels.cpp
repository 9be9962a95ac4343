#include "kernels_neon/pool/sweep_kernels.hpp"

#include <utility>

#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

constexpr int kTile = 4;  // Vectors that are folded side by side.
static_assert(kFloatLanes <= kSlidingSlack);

template <class T>
struct Adjacent {
  using Element = T;
  static constexpr bool kSlides = false;
  WEFT_INLINE static Floats read(const T* from, std::int64_t /*step*/, std::int64_t count) {
    return load_floats(from, count);
  }
};

// `Step` is 1, 2, or 0 for any.
template <int Step>
struct Sliding {
  using Element = float;
  static constexpr bool kSlides = true;
  WEFT_INLINE static Floats read(const float* from, std::int64_t step, std::int64_t /*count*/) {
    return pick(from, step, std::make_integer_sequence<int, kFloatLanes>{});
  }

  template <int... lane>
  WEFT_INLINE static Floats pick(const float* from, std::int64_t step,
                                 std::integer_sequence<int, lane...>) {
    if constexpr (Step == 1) return load<Floats>(from);
    if constexpr (Step == 2) {
      return __builtin_shufflevector(load<Floats>(from), load<Floats>(from + kFloatLanes),
                                     2 * lane...);
    }
    return Floats{from[lane * step]...};
  }
};

template <Fold fold>
WEFT_INLINE Floats combine(Floats so_far, Floats x) {
  if constexpr (fold == Fold::MAX) return maximum(so_far, x);
  if constexpr (fold == Fold::SUM) return so_far + x;
  if constexpr (fold == Fold::SQUARES) return fma(x, x, so_far);
}

template <Fold fold, class Reader>
class Sweeper {
 public:
  static void sweep(const Sweep& s) {
    const bool swap = s.inner.count < kTile && s.outer.count > s.inner.count;
    const Sweep::Positions outer = swap ? s.inner : s.outer;
    const Sweep::Positions inner = swap ? s.outer : s.inner;
    for (std::int64_t i = 0; i < outer.count; ++i) {
      line(s, static_cast<const Element*>(s.from) + i * outer.from_step, s.to + i * outer.to_step,
           inner);
    }
  }

 private:
  using Element = typename Reader::Element;
  static constexpr bool kPartialIsCheap = kHasMasks || Reader::kSlides;

  // How the vectors of a tile follow each other.
  struct Spacing {
    std::int64_t from;
    std::int64_t to;
    std::int64_t lane;
  };

  // Tiles lie along the lanes while those last, and then along the positions.
  WEFT_INLINE static void line(const Sweep& s, const Element* from, float* to,
                               Sweep::Positions along) {
    const std::int64_t lanes = s.lanes;
    const std::int64_t step = Reader::kSlides ? s.lane_step : 1;
    const std::int64_t tiled = lanes - lanes % (kTile * kFloatLanes);
    for (std::int64_t i = 0; i < along.count && tiled > 0; ++i) {
      for (std::int64_t lane = 0; lane < tiled; lane += kTile * kFloatLanes) {
        tile<kTile>(s, from + i * along.from_step + lane * step, to + i * along.to_step + lane,
                    lane, {kFloatLanes * step, kFloatLanes, kFloatLanes}, kFloatLanes);
      }
    }
    const std::int64_t count = lanes < kFloatLanes ? lanes : kFloatLanes;
    for (std::int64_t next = tiled; next < lanes; next += kFloatLanes) {
      const std::int64_t lane = next + count < lanes ? next : lanes - count;  // It may overlap.
      const Spacing spacing{along.from_step, along.to_step, 0};
      const auto source = [&](std::int64_t i) { return from + i * spacing.from + lane * step; };
      std::int64_t i = 0;
      if (kPartialIsCheap || count == kFloatLanes) {
        for (; i + kTile <= along.count; i += kTile) {
          tile<kTile>(s, source(i), to + i * spacing.to + lane, lane, spacing,
                      kPartialIsCheap ? count : kFloatLanes);
        }
      }
      for (; i < along.count; ++i)
        tile<1>(s, source(i), to + i * spacing.to + lane, lane, {}, count);
    }
  }

  template <int N>
  WEFT_INLINE static void tile(const Sweep& s, const Element* from, float* to, std::int64_t lane,
                               Spacing spacing, std::int64_t count) {
    Floats folded[N];
#pragma GCC unroll 4
    for (Floats& one : folded) one = floats(fold == Fold::MAX ? -__builtin_inff() : 0);
    for (std::int64_t z = s.taps[0].count; z > 0; --z, from += s.taps[0].step) {
      const Element* row = from;
      for (std::int64_t y = s.taps[1].count; y > 0; --y, row += s.taps[1].step) {
        const Element* tap = row;
        for (std::int64_t x = s.taps[2].count; x > 0; --x, tap += s.taps[2].step) {
#pragma GCC unroll 4
          for (int i = 0; i < N; ++i) {
            folded[i] =
                combine<fold>(folded[i], Reader::read(tap + i * spacing.from, s.lane_step, count));
          }
        }
      }
    }
    if constexpr (fold != Fold::MAX) {
#pragma GCC unroll 4
      for (int i = 0; i < N; ++i) {
        folded[i] *= Reader::kSlides ? load<Floats>(s.lane_scales + lane + i * spacing.lane)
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
