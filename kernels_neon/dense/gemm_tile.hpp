// The register tile of the matrix product.
#pragma once

#include "kernels_neon/dense/gemm_kernels.hpp"
#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/simd/by_lane.hpp"

namespace weft::cpu::WEFT_ISA {

inline constexpr std::int64_t kCacheLine = 64;

// Brings a stream of memory into the second-level cache, `step` bytes a call.
struct Lookahead {
  const char* next;
  std::int64_t step;

  WEFT_INLINE void advance() {
    __builtin_prefetch(next, 0, 2);
    next += step;
  }
};

// How a tile multiplies. Another element type brings a struct like this one, and its own packing.
struct FloatDot {
  using Element = float;
  static constexpr int kRun = 4;  // The steps along the depth that are taken together.

  // Adds `Steps` outer products to `sums`.
  template <int Steps, int Rows, int Vectors>
  WEFT_INLINE static void accumulate(RegisterBlock<Rows, Vectors>& sums,
                                     const Element* const (&rows)[Rows], std::int64_t at,
                                     const Element* panel) {
    Scalars<Steps> left[Rows];
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) left[row].read(rows[row] + at);
    unrolled<Steps>([&](auto step) WEFT_INLINE_LAMBDA {
      // As many columns at a time as there are registers left for.
      constexpr int kHeld = kIsa == Isa::NEON && Vectors % 2 == 0 ? 2
                            : kIsa == Isa::NEON                   ? 1
                                                                  : Vectors;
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

// How often a tile of this width advances its lookahead in a run: a quarter as many lines as it
// reads, so that four tiles can fetch a whole panel.
constexpr int advances_per_run(int vectors) {
  return (vectors * kVectorBytes + kCacheLine - 1) / kCacheLine;
}

template <class Dot, int Rows, int Vectors>
class Tile {
 public:
  // Computes the rows of `product` from `first_row` on, and gives the lookahead's new place.
  static const char* multiply(const PanelProduct& product, std::int64_t first_row,
                              Lookahead lookahead) {
    const std::int64_t last_lanes = product.columns - (Vectors - 1) * kFloatLanes;
    const auto slot_of = [&](int row, int vector) WEFT_INLINE_LAMBDA {
      return Slot{first_row + row, vector * kFloatLanes,
                  vector == Vectors - 1 ? last_lanes : kFloatLanes};
    };
    Sums sums;
    start(sums, product, slot_of);
    prefetch_rows(product.to.data + first_row * product.to.stride, product.to.stride);
    if (product.to.residual != nullptr) {
      prefetch_rows(product.to.residual + first_row * product.to.residual_stride,
                    product.to.residual_stride);
    }
    accumulate(sums, product, first_row, lookahead);
    sums.finish(product.to, slot_of);
    return lookahead.next;
  }

 private:
  using Sums = RegisterBlock<Rows, Vectors>;
  using Element = typename Dot::Element;

  template <class SlotOf>
  WEFT_INLINE static void start(Sums& sums, const PanelProduct& product, const SlotOf& slot_of) {
    const Destination& to = product.to;
    if (product.resumes) {
      sums.for_each([&](Floats& sum, int row, int vector) WEFT_INLINE_LAMBDA {
        const Slot slot = slot_of(row, vector);
        sum = load_first<Floats>(to.data + slot.row * to.stride + slot.column, slot.lanes);
      });
    } else {
      sums.for_each([&](Floats& sum, int row, int vector) WEFT_INLINE_LAMBDA {
        const Slot slot = slot_of(row, vector);
        sum = row == 0 ? bias_at(to, slot.column, slot.lanes) : sums.at[0][vector];
      });
    }
  }

  WEFT_INLINE static void prefetch_rows(const float* first, std::int64_t stride) {
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
      for (int column = 0; column < Vectors * kFloatLanes; column += kCacheLine / sizeof(float)) {
        __builtin_prefetch(first + row * stride + column);
      }
    }
  }

  WEFT_INLINE static void accumulate(Sums& sums, const PanelProduct& product,
                                     std::int64_t first_row, Lookahead& lookahead) {
    constexpr int kWidth = Vectors * kFloatLanes;
    const Element* panel = product.panel;
    for (std::int64_t index = 0; index < product.segment_count; ++index) {
      const Segment segment = product.segments[index];
      const Element* rows[Rows];
#pragma GCC unroll 16
      for (int row = 0; row < Rows; ++row) rows[row] = product.rows[first_row + row];
      std::int64_t at = segment.offset;
      const std::int64_t end = at + segment.length;
      for (; at + Dot::kRun <= end; at += Dot::kRun, panel += Dot::kRun * kWidth) {
        unrolled<advances_per_run(Vectors)>([&](int) WEFT_INLINE_LAMBDA { lookahead.advance(); });
        Dot::template accumulate<Dot::kRun>(sums, rows, at, panel);
      }
      for (; at < end; ++at, panel += kWidth) Dot::template accumulate<1>(sums, rows, at, panel);
    }
  }
};

}  // namespace weft::cpu::WEFT_ISA
