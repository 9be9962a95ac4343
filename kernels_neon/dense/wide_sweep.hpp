// The sweep of a shallow product of int16 on AVX2, where narrowing the sums is a third of the work.
//
// Two panels become one of four vectors, whose columns are in the order that narrowing undoes:
// vector `v` has word `v` of every 16. A line of results then needs no shuffle and one store. On a
// Zen 3, rows of 16 to 32 codes take about 0.9 of the time.
#pragma once

#include "kernels_neon/dense/sweep_tile.hpp"
#include "kernels_neon/simd/folds.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {

// Leaves to a plain sweep whatever does not suit it.
template <class Dot>
class WideSweep {
 public:
  static void sweep(const SweepOf<Code>& product) {
    SweepOf<Code> rest = product;
    const bool suits = product.to.stores_codes() && product.to.residual == nullptr &&
                       product.depth <= kMostWords && product.row_count >= kFewestRows;
    for (; suits && rest.columns >= kColumns; rest.columns -= kColumns) {
      multiply(rest);
      rest.panels += (product.depth + 1) * kColumns;
      rest.to = rest.to.from(0, kColumns);
    }
    if (rest.columns > 0) SweepTile<Dot, Dot::kRows, kVectors / 2>::sweep(rest);
  }

 private:
  static constexpr int kRows = 3;
  static constexpr int kVectors = 4;
  static constexpr int kColumns = kVectors * kFloatLanes;
  static constexpr int kPanelColumns = kColumns / 2;
  static constexpr std::int64_t kMostWords = 32;
  static constexpr std::int64_t kFewestRows = 24;  // Fewer would not pay for merging the panels.

  // The last tile overlaps the one before.
  static void multiply(const SweepOf<Code>& product) {
    const std::int64_t depth = product.depth;
    const CodeDestination to = product.to;
    const CodeEpilogue epilogue = *to.epilogue;
    Ints weights[kMostWords + 1][kVectors];
    Floats factors[kVectors];
    std::int64_t offsets[kMostWords];
    unrolled<kVectors>([&](int v) WEFT_INLINE_LAMBDA {
      const auto merged = [&](const auto* first, std::int64_t apart) WEFT_INLINE_LAMBDA {
        return bit_cast<Ints>(load_folds<2>(
            [&](int half) WEFT_INLINE_LAMBDA { return first + half * apart + 4 * v; }));
      };
      for (std::int64_t word = 0; word <= depth; ++word)
        weights[word][v] =
            merged(product.panels + word * kPanelColumns, (depth + 1) * kPanelColumns);
      if (to.bias != nullptr)
        weights[depth][v] = wrapping_add(weights[depth][v], merged(to.bias, kPanelColumns));
      factors[v] = bit_cast<Floats>(merged(to.factors, kPanelColumns));
    });
    for (std::int64_t word = 0; word < depth; ++word) {
      offsets[word] = product.has_whole_runs ? product.offsets[word / Dot::kRun] + word % Dot::kRun
                                             : product.offsets[word];
    }

    const float* const* const all_rows = product.rows;
    const std::int64_t row_count = product.row_count;
    for (std::int64_t next = 0; next < row_count; next += kRows) {
      const std::int64_t first = smaller(next, row_count - kRows);
      const float* rows[kRows];
      unrolled<kRows>([&](int row) WEFT_INLINE_LAMBDA { rows[row] = all_rows[first + row]; });
      CodeBlock<kRows, kVectors> sums;
      sums.start(*unrelated(weights + depth));
      const auto* panel = reinterpret_cast<const float*>(weights);
      const std::int64_t* offset = offsets;
      do {
        const std::int64_t at = *offset;
        sums.for_each([&](Ints& sum, int row, int v) WEFT_INLINE_LAMBDA {
          sum = add_products_with(splat<Ints>(load<std::int32_t>(rows[row] + at)),
                                  panel + v * kFloatLanes, sum);
        });
        panel = pinned(panel + kColumns);
      } while (++offset != offsets + depth);

      RegisterBlock<kRows, kVectors> steps = sums.as_floats();
      const Floats* const scales = unrelated(factors);
      steps.for_each([&](Floats& value, int, int v) WEFT_INLINE_LAMBDA { value *= scales[v]; });
      Register<Code> codes[kRows];
      round_to_codes([&](int row, int v) WEFT_INLINE_LAMBDA { return steps.at[row][v]; },
                     to_last_steps(steps, epilogue, [] {}), codes);
      unrolled<kRows>([&](int row) WEFT_INLINE_LAMBDA {
        store(to.data + (first + row) * to.stride, codes[row]);
      });
    }
  }
};

}  // namespace weft::cpu::WEFT_ISA
