#include "kernels_neon/dense/paired_kernels.hpp"

#include "kernels_neon/dense/balancing.hpp"
#include "kernels_neon/dense/paired_sums.hpp"
#include "kernels_neon/dense/tiling.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Or GCC 12 works out every row's address early, and keeps them in vector registers.
[[maybe_unused]] WEFT_INLINE const PanelProduct& afresh(const PanelProduct& product) {
  return *unrelated(&product);
}

template <int Vectors>
WEFT_INLINE void prefetch_next_notes(const PanelProduct& product) {
  unrolled<kNoteCount * Vectors>([&](int vector) WEFT_INLINE_LAMBDA {
    __builtin_prefetch(product.notes + (kNoteCount * Vectors + vector) * kFloatLanes);
  });
}

// If `Shares`, a row's scalar is broadcast once for all vectors. Otherwise each operation loads its
// own: on a Zen 4, a separate broadcast takes an adder's turn.
template <int Rows, int Vectors, bool Shares>
class PairedTile {
 public:
  static void multiply(const PanelProduct& product, Range rows, Lookahead& lookahead) {
    for (std::int64_t first = rows.begin; first < rows.end; first += Rows) {
      const float* const scalars = product.rows[0] + balanced::start_of(first, product.depth);
      Sums sums(scalars, product.notes);
      const std::int64_t pairs = sums.may_pair(Sums::most_ignored(product.notes))
                                     ? balanced::patterned_steps(product.depth) / 3
                                     : 0;
      if (product.to.residual != nullptr)
        sums.prefetch_residual(afresh(product).to.from(first, 0), typename Sums::Slots{});
      if (pairs > 0) add_pairs(sums, scalars, product.panel, pairs, lookahead);
      sums.add_singles({3 * pairs, product.depth}, product.panel);
      const PanelProduct& again = afresh(product);
      sums.scale_back(again.to.from(first, 0), again.resumes,
                      {again.columns - (Vectors - 1) * kFloatLanes});
    }
  }

 private:
  using Sums = PairedSums<Rows, Vectors>;
  static constexpr std::int64_t kWidth = Sums::kWidth;

  // A place in the tile's first row. Copies of it keep the compiler from sharing scalars.
  class Cursor {
   public:
    WEFT_INLINE explicit Cursor(const float* place) {
      unrolled<kCopies>([&](int v) WEFT_INLINE_LAMBDA { places_[v] = unrelated(place); });
    }
    WEFT_INLINE Floats at(int row, int vector, int step = 0) const {
      return floats(places_[vector % kCopies][row * kBalancedRowFloats + step]);
    }
    WEFT_INLINE void advance(int steps) {
      unrolled<kCopies>([&](int v) WEFT_INLINE_LAMBDA { places_[v] = pinned(places_[v] + steps); });
    }

   private:
    static constexpr int kCopies = Shares ? 1 : Vectors;
    const float* places_[kCopies];
  };

  // With each pair goes one of the steps that follow them all.
  WEFT_INLINE static void add_pairs(Sums& sums, const float* scalars, const float* pair_weights,
                                    std::int64_t pairs, Lookahead& lookahead) {
    sums.start_from_excess();
    Lookahead ahead = lookahead;
    Cursor pair(scalars);
    Cursor single(scalars + 2 * pairs);
    const float* const end = pair_weights + 2 * pairs * kWidth;
    for (const float* single_weights = end; pair_weights != end;
         pair_weights += 2 * kWidth, single_weights += kWidth) {
      ahead.advance_sparingly();
      typename Sums::Weights w[3];
      Sums::read(w[0], pair_weights);
      Sums::read(w[1], pair_weights + kWidth);
      Sums::read(w[2], single_weights);
      unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
        unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
          Floats& sum = sums.at[row][v];
          add_product(sum, pair.at(row, v) + w[1][v], pair.at(row, v, 1) + w[0][v]);
          if constexpr (!Shares) sum = fma(single.at(row, v), w[2][v], sum);
        });
        const int other = (row + Rows / 2) % Rows;  // Its sums are not being waited for.
        unrolled<Shares ? Vectors : 0>([&](int v) WEFT_INLINE_LAMBDA {
          add_product(sums.at[other][v], single.at(other, v), w[2][v]);
        });
      });
      pair.advance(2);
      single.advance(1);
    }
    lookahead = ahead;
  }
};

template <int MostRows, int MostVectors, bool Shares>
class PairedProduct {
 public:
  WEFT_INLINE static GemmKernels kernels() {
    return {kFloatLanes, MostRows, MostVectors * kFloatLanes, multiply};
  }

  static void multiply(const PanelProduct& product) {
    if constexpr (MostVectors > 2) {
      if (product.columns <= 2 * kFloatLanes)
        return PairedProduct<10, 2, Shares>::multiply(product);
    }
    const std::int64_t runs =
        ceil_div(product.row_count, MostRows) * (balanced::patterned_steps(product.depth) / 3);
    auto lookahead = Lookahead::sparing(product.upcoming, runs, 3 * MostVectors * kVectorBytes);
    prefetch_next_notes<MostVectors>(product);
    Tiling<Tile, MostRows, MostVectors>::multiply(product, lookahead);
  }

 private:
  template <int Rows, int Vectors>
  using Tile = PairedTile<Rows, Vectors, Shares && (Vectors > 1)>;
};

// For woven rows. Its sums wait for each other, so a tile of fewer rows would take as long; and
// every instruction counts, since a Zen 3 dispatches five a cycle here, of six at most.
template <int Vectors>
class WovenTile {
 public:
  static void multiply(const PanelProduct& product) {
    if constexpr (Vectors > 1) {
      if (product.columns <= kFloatLanes) return WovenTile<1>::multiply(product);
    }
    const std::int64_t patterned = balanced::patterned_steps(product.depth);
    Lookahead ahead(product.upcoming,
                    ceil_div(product.row_count, kRows) * (2 * patterned / balanced::kLine), 1);
    prefetch_next_notes<Vectors>(product);
    const std::int32_t ignored = patterned > 0 ? Sums::most_ignored(product.notes) : INT32_MAX;
    const std::int64_t whole_rows = product.columns == kWidth ? product.row_count : 0;
    const float* scalars = product.rows[0] + balanced::start_of(0, product.depth);
    const std::int64_t apart =
        balanced::start_of(kRows, product.depth) - balanced::start_of(0, product.depth);
    for (std::int64_t first = 0; first < product.row_count; first += kRows, scalars += apart) {
      prefetch_results(afresh(product).to, first);
      Sums sums(scalars, product.notes);
      const bool pairs = sums.may_pair(ignored);
      if (pairs) [[likely]] {
        add_lines(sums, scalars, product.panel, patterned, ahead);
      }
      sums.add_singles({pairs ? patterned : 0, product.depth}, product.panel);
      const PanelProduct& again = afresh(product);
      if (first + kRows <= whole_rows) [[likely]] {
        sums.scale_back(again.to.from(first, 0), again.resumes, {});
      } else {
        sums.scale_back(again.to.from(first, 0), again.resumes,
                        {again.columns - (Vectors - 1) * kFloatLanes, again.row_count - first});
      }
    }
  }

 private:
  static constexpr int kRows = kBalancedGroup;
  using Sums = PairedSums<kRows, Vectors>;
  static constexpr std::int64_t kWidth = Sums::kWidth;

  WEFT_INLINE static void prefetch_results(const Destination& to, std::int64_t first) {
    const auto fetch = [&](const float* row, std::int64_t stride) WEFT_INLINE_LAMBDA {
      row += first * stride;
      unrolled<kRows>([&](int i) WEFT_INLINE_LAMBDA { __builtin_prefetch(row + i * stride); });
    };
    fetch(to.data, to.stride);
    if (to.residual != nullptr) fetch(to.residual, to.residual_stride);
  }

  WEFT_INLINE static void add_lines(Sums& sums, const float* scalars, const float* weights,
                                    std::int64_t steps, Lookahead& ahead) {
    using balanced::kLine;
    sums.start_from_excess();
    const float* const end = weights + steps * kWidth;
    do {
      unrolled<kLine / 4>([&](int pair) WEFT_INLINE_LAMBDA {
        if (pair % 2 == 0) ahead.advance<1, 1>();
        add_pair(sums, scalars + 2 * pair, weights + 2 * pair * kWidth);
        unrolled<2>([&](int i) WEFT_INLINE_LAMBDA {
          const int step = kLine / 2 + 2 * pair + i;
          sums.add_single(scalars + step, weights + step * kWidth);
        });
      });
      scalars = pinned(scalars + kRows * kLine);
      weights = pinned(weights + kLine * kWidth);
    } while (weights != end);
  }

  WEFT_INLINE static void add_pair(Sums& sums, const float* scalars, const float* weights) {
    typename Sums::Weights w[2];
    Sums::read(w[0], weights);
    Sums::read(w[1], weights + kWidth);
    sums.for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
      const float* const x = scalars + row * balanced::kRowStride;
      add_product(sum, floats(x[0]) + w[1][v], floats(x[1]) + w[0][v]);
    });
  }
};

// Only what depends on `Set` is left out where it is not used.
template <Isa Set>
PairedKernels paired_kernels() {
  constexpr int kTwo = Set == kIsa ? 2 : 0;
  if constexpr (Set == Isa::AVX512) {
    return {PairedProduct<8, kTwo, false>::kernels(),
            PairedProduct<10, kTwo, true>::kernels(),
            PairedProduct<6, kTwo + 1, true>::kernels(),
            balanced_floats,
            balance_rows,
            balance_panel};
  } else if constexpr (Set == Isa::AVX2) {
    const GemmKernels woven{kFloatLanes, kBalancedGroup, 2 * kFloatLanes,
                            WovenTile<kTwo>::multiply};
    return {woven, woven, woven, balanced_floats, balance_rows, balance_panel};
  } else {
    return {};
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::PairedKernels
weft::cpu::kernels_for<weft::cpu::PairedKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return WEFT_ISA::paired_kernels<WEFT_ISA::kIsa>();
}
