// The tile of a product whose weights stay in cache. It takes a few rows through all panels, so it
// is set up once for them, and writes their outputs in order.
#pragma once

#include "kernels_neon/dense/gemm_kernels.hpp"
#include "kernels_neon/dense/requantize.hpp"

namespace weft::cpu::WEFT_ISA {

template <class Dot, int Rows, int Vectors>
class SweepTile {
 public:
  using T = typename Dot::Element;

  static void sweep(const SweepOf<T>& product) {
    if (product.has_whole_runs) return sweep_by<Dot::kRun>(product);
    sweep_by<Dot::kStep>(product);
  }

 private:
  using Sums = typename Dot::template Sums<Rows, Vectors>;
  static constexpr int kWidth = Vectors * kFloatLanes;

  // The last tile overlaps the one before.
  template <int Words>
  [[gnu::noinline]] static void sweep_by(const SweepOf<T>& product) {
    const DestinationOf<T>& to = product.to;
    for (std::int64_t next = 0; next < product.row_count; next += Rows) {
      const std::int64_t first = smaller(next, product.row_count - Rows);
      const float* rows[Rows];
      unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA { rows[row] = product.rows[first + row]; });
      const float* panel = product.panels;
      const char* upcoming =
          reinterpret_cast<const char*>(product.upcoming + first * product.upcoming_stride);
      const std::int64_t* offsets = product.offsets;
      std::int64_t column = 0;
      do {
        const auto slot_of = [&](int row, int vector) WEFT_INLINE_LAMBDA {
          return Slot{first + row, column + vector * kFloatLanes, kFloatLanes};
        };
        unrolled<ceil_div(Rows * kWidth * sizeof(T), kCacheLine)>(
            [&](int line) WEFT_INLINE_LAMBDA { __builtin_prefetch(upcoming + line * kCacheLine); });
        upcoming += Rows * kWidth * sizeof(T);
        Sums sums;
        start(sums, to, column, panel + product.depth * kWidth);
        sums.prefetch_residual(to, slot_of);
        if constexpr (requires { Dot::add_notes(sums, rows, panel); })
          Dot::add_notes(sums, rows, panel);
        const std::int64_t* offset = offsets;
        const std::int64_t* const end = offsets + product.offset_count;
        offsets += product.offsets_apart;
        do {
          Dot::template accumulate<Words>(sums, rows, *offset, panel);
          panel = pinned(panel + Words * kWidth);
        } while (++offset != end);
        if constexpr (kIsCode<T>) panel += kWidth;
        sums.finish(to, slot_of);
      } while ((column += kWidth) < product.columns);
    }
  }

  WEFT_INLINE static void start(Sums& sums, const DestinationOf<T>& to, std::int64_t column,
                                const float* notes) {
    decltype(bias_at(to, 0, 0)) first[Vectors];
    unrolled<Vectors>([&](int vector) WEFT_INLINE_LAMBDA {
      first[vector] = bias_at(to, column + vector * kFloatLanes, kFloatLanes);
      if constexpr (kIsCode<T>)
        first[vector] = wrapping_add(first[vector], load<Ints>(notes + vector * kFloatLanes));
    });
    sums.start(first);
  }
};

}  // namespace weft::cpu::WEFT_ISA
