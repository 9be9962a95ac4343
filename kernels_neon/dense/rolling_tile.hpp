// The tile of a shallow product of codes.
//
// Requantising mostly needs the units that a dot step leaves idle, but that of a whole tile is too
// long for a processor to overlap with the next one. Integers may be summed in any order, so here
// the depth is a ring of legs. After each leg, one team of rows has been all the way round: it is
// requantised while the others go on, and the next rows take its registers.
#pragma once

#include "kernels_neon/dense/gemm_tile.hpp"

namespace weft::cpu::WEFT_ISA {

// In steps. A deeper product gains nothing.
inline constexpr std::int64_t kMostRollingSteps = 128;

template <class Dot, int Vectors>
class RollingTile {
 public:
  // Gives false, and does nothing, unless that is faster than plain tiles.
  static bool multiply(const PanelProductOf<Code>& product) {
    if (!pays(product) || skips_words(product)) return false;
    product.to.epilogue->rescales ? roll<true>(product) : roll<false>(product);
    return true;
  }

 private:
  static constexpr int kTeamRows = 4 / Vectors;  // Four registers are narrowed at once.
  static constexpr int kTeams = Vectors < 4 ? Vectors + 1 : 4;
  static constexpr int kRows = kTeams * kTeamRows;
  using Sums = typename Dot::template Sums<kTeamRows, Vectors>;

  // Starting and stopping waste a tile. The gain counts dot steps per register, on a Zen 5.
  WEFT_INLINE static bool pays(const PanelProductOf<Code>& product) {
    const std::int64_t steps = product.depth / Dot::kStep;
    if (!product.to.stores_codes() || steps < kTeams || steps > kMostRollingSteps) return false;
    const CodeEpilogue& epilogue = *product.to.epilogue;
    if ((epilogue.rescales ? epilogue.rescaled : epilogue.product).may_overflow) return false;
    const std::int64_t rows = product.row_count;
    const std::int64_t gain = (product.to.residual != nullptr ? 5
                               : epilogue.rescales            ? 3
                                                              : 1) +
                              (Vectors == 1 ? 3 : 0);
    return rows >= kRows && (round_up(rows, kRows) + kRows - rows) * product.depth < gain * rows;
  }

  // Strips along a border do. The ring would then have gaps, or legs without a step.
  WEFT_INLINE static bool skips_words(const PanelProductOf<Code>& product) {
    std::int64_t words = 0;
    for (std::int64_t index = 0; index < product.segment_count; ++index)
      words += product.segments[index].length;
    return words < product.depth;
  }

  // The first round stores nonsense where the second stores the first tile. The last tile overlaps
  // the one before.
  template <bool Rescales>
  [[gnu::noinline]] static void roll(const PanelProductOf<Code>& product) {
    std::int64_t offsets[kMostRollingSteps];
    const std::int64_t steps = list_steps(product, offsets);
    const std::int64_t* leg_ends[kTeams];
    unrolled<kTeams>(
        [&](int leg) WEFT_INLINE_LAMBDA { leg_ends[leg] = offsets + steps * (leg + 1) / kTeams; });
    const std::int64_t last_lanes = product.columns - (Vectors - 1) * kFloatLanes;
    const auto slot_of = [&](int row, int vector) WEFT_INLINE_LAMBDA {
      return Slot{row, vector * kFloatLanes, vector + 1 < Vectors ? kFloatLanes : last_lanes};
    };
    // Copies that no store can change stay in registers.
    CodeEpilogue epilogue = *product.to.epilogue;
    epilogue.type = DataType::U8;
    epilogue.rescales = Rescales;
    epilogue.product.may_overflow = epilogue.rescaled.may_overflow = false;
    alignas(Floats) float factors[Vectors * kFloatLanes];
    __builtin_memcpy(factors, product.to.factors, sizeof factors);
    Ints starts[Vectors];
    unrolled<Vectors>([&](int vector) WEFT_INLINE_LAMBDA {
      const Slot slot = slot_of(0, vector);
      starts[vector] = wrapping_add(load<Ints>(product.notes + slot.column),
                                    bias_at(product.to, slot.column, slot.lanes));
    });
    CodeDestination to{nullptr, product.to.stride, nullptr, nullptr, product.to.residual_stride,
                       factors, &epilogue};

    Sums sums[kTeams] = {};
    const float* rows[kTeams][kTeamRows];
    unrolled<kRows>([&](int row) WEFT_INLINE_LAMBDA {
      rows[row / kTeamRows][row % kTeamRows] = product.rows[0];
    });
    std::int64_t first = 0;
    for (std::int64_t next = 0; next < product.row_count + kRows; next += kRows) {
      to.data = product.to.data + first * to.stride;
      if (Rescales) to.residual = moved(product.to.residual, first * to.residual_stride);
      first = smaller(next, product.row_count - kRows);
      if (Rescales) fetch_ahead(product, first);
      const float* const* entering = product.rows + first;
      const float* panel = product.panel;
      const std::int64_t* offset = offsets;
      unrolled<kTeams>([&](int team) WEFT_INLINE_LAMBDA {
        // Rescaling needs the registers that these would take.
        if (Rescales) to.factors = unrelated(factors);
        sums[team].finish(to, slot_of);
        to.data = pinned(to.data + kTeamRows * to.stride);
        to.residual = moved(to.residual, kTeamRows * to.residual_stride);
        sums[team].start(Rescales ? *unrelated(&starts) : starts);
        unrolled<kTeamRows>([&](int row) WEFT_INLINE_LAMBDA { rows[team][row] = *entering++; });
        const std::int64_t* const end = (*unrelated(&leg_ends))[team];
        do {
          unrolled<kTeams>([&](int each) WEFT_INLINE_LAMBDA {
            Dot::template accumulate<Dot::kStep>(sums[each], rows[each], *offset, panel);
          });
          panel = pinned(panel + Dot::kStep * Vectors * kFloatLanes);
        } while (++offset != end);
      });
    }
  }

  // As much of each stretch as a tile stores.
  WEFT_INLINE static void fetch_ahead(const PanelProductOf<Code>& product, std::int64_t first_row) {
    unrolled<2 * kTeams>([&](int i) WEFT_INLINE_LAMBDA {
      prefetch_for_later(static_cast<const char*>(product.upcoming[i % 2].first) +
                         first_row * Vectors * kFloatLanes + i / 2 * kCacheLine);
    });
  }

  WEFT_INLINE static std::int64_t list_steps(const PanelProductOf<Code>& product,
                                             std::int64_t* offsets) {
    std::int64_t count = 0;
    for (std::int64_t index = 0; index < product.segment_count; ++index) {
      const auto [offset, length] = product.segments[index];
      for (std::int64_t at = 0; at < length; at += Dot::kStep) offsets[count++] = offset + at;
    }
    return count;
  }
};

// As `TiledProduct`, which it falls back on.
template <class Dot, int MostVectors>
struct RollingProduct {
  using Tiles = TiledProduct<Dot, Dot::kRows, MostVectors>;

  WEFT_INLINE static GemmKernelsOf<Code> kernels() {
    return {kFloatLanes, Dot::kRows, MostVectors * kFloatLanes, multiply};
  }

  static void multiply(const PanelProductOf<Code>& product) {
    bool is_done = false;
    unrolled<MostVectors>([&](auto less) WEFT_INLINE_LAMBDA {
      if (ceil_div(product.columns, kFloatLanes) == less + 1)
        is_done = RollingTile<Dot, less + 1>::multiply(product);
    });
    if (!is_done) Tiles::kernels().multiply(product);
  }
};

}  // namespace weft::cpu::WEFT_ISA
