// The register tile of the matrix product.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/lookahead.hpp"
#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/simd/by_lane.hpp"

namespace weft::cpu::WEFT_ISA {

// How a tile multiplies. Another element type brings a struct like this one, and its own packing.
struct FloatDot {
  using Element = float;
  static constexpr int kRun = 4;  // The steps along the depth that are taken together.

  // How many vectors of the panel there are registers for. NEON keeps the rows' scalars in them
  // too.
  static constexpr int held_vectors(int vectors) {
    return kIsa == Isa::NEON && vectors == 4 ? 2 : vectors;
  }

  // Adds `Steps` outer products to `sums`.
  template <int Steps, int Rows, int Vectors>
  WEFT_INLINE static void accumulate(RegisterBlock<Rows, Vectors>& sums,
                                     const Element* const (&rows)[Rows], std::int64_t at,
                                     const Element* panel) {
    Scalars<Steps> left[Rows];
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) left[row].read(rows[row] + at);
    unrolled<Steps>([&](auto step) WEFT_INLINE_LAMBDA {
      constexpr int kHeld = held_vectors(Vectors);
#pragma GCC unroll 4
      for (int first = 0; first < Vectors; first += kHeld) {
        Floats right[kHeld];
#pragma GCC unroll 4
        for (int v = 0; v < kHeld; ++v) {
          right[v] = load<Floats>(panel + (step * Vectors + first + v) * kFloatLanes);
        }
#pragma GCC unroll 16
        for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
          for (int v = 0; v < kHeld; ++v) {
            Floats& sum = sums.at[row][first + v];
            sum = left[row].template fma_by<step>(right[v], sum);
          }
        }
      }
    });
  }
};

template <class Dot, int Rows, int Vectors>
class Tile {
 public:
  // Computes `rows` of `product`, a whole number of tiles. Without masks, its columns are whole
  // vectors.
  static void multiply(const PanelProduct& product, Range rows, Lookahead& lookahead) {
    Lookahead ahead = lookahead;
    const std::int64_t last_lanes =
        kHasMasks ? product.columns - (Vectors - 1) * kFloatLanes : kFloatLanes;
    for (std::int64_t first = rows.begin; first < rows.end; first += Rows) {
      const auto slot_of = [&](int row, int vector) WEFT_INLINE_LAMBDA {
        return Slot{first + row, vector * kFloatLanes,
                    vector + 1 < Vectors ? kFloatLanes : last_lanes};
      };
      Sums sums;
      start(sums, product, slot_of);
      sums.prefetch_residual(product.to, slot_of);
      accumulate(sums, product, product.rows + first, ahead);
      sums.finish(product.to, slot_of);
    }
    lookahead = ahead;
  }

 private:
  using Sums = RegisterBlock<Rows, Vectors>;
  using Element = typename Dot::Element;

  template <class SlotOf>
  WEFT_INLINE static void start(Sums& sums, const PanelProduct& product, const SlotOf& slot_of) {
    const Destination& to = product.to;
    if (product.resumes) {
      sums.for_each_in(to.data, to.stride, slot_of,
                       [](Floats& sum, const float* from, std::int64_t lanes)
                           WEFT_INLINE_LAMBDA { sum = load_first<Floats>(from, lanes); });
    } else {
      sums.for_each([&](Floats& sum, int row, int vector) WEFT_INLINE_LAMBDA {
        const Slot slot = slot_of(row, vector);
        sum = row == 0 ? bias_at(to, slot.column, slot.lanes) : sums.at[0][vector];
      });
    }
  }

  WEFT_INLINE static void accumulate(Sums& sums, const PanelProduct& product,
                                     const Element* const* row_starts, Lookahead& lookahead) {
    constexpr int kWidth = Vectors * kFloatLanes;
    const Element* panel = product.panel;
    const Element* rows[Rows];
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) rows[row] = row_starts[row];
    const Segment* const last = product.segments + product.segment_count;
    for (const Segment* segment = product.segments; segment != last; ++segment) {
      std::int64_t at = segment->offset;
      const std::int64_t end = at + segment->length;
      for (; at <= end - Dot::kRun; at += Dot::kRun, panel = pinned(panel + Dot::kRun * kWidth)) {
        lookahead.advance<Vectors>();
        Dot::template accumulate<Dot::kRun>(sums, rows, at, panel);
      }
      for (; at < end; ++at, panel = pinned(panel + kWidth)) {
        Dot::template accumulate<1>(sums, rows, at, panel);
      }
    }
  }
};

}  // namespace weft::cpu::WEFT_ISA
