#include "kernels_neon/dense/paired_kernels.hpp"

#include "kernels_neon/dense/balancing.hpp"
#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/dense/tiling.hpp"
#include "kernels_neon/simd/in_place.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// If `Shares`, a row's scalar is broadcast once for all vectors. Otherwise each operation loads its
// own: on a Zen 4, a separate broadcast takes an adder's turn.
template <int Rows, int Vectors, bool Shares>
class PairedTile {
 public:
  static void multiply(const PanelProduct& product, Range rows, Lookahead& lookahead) {
    for (std::int64_t first = rows.begin; first < rows.end; first += Rows) {
      PairedTile tile(product, first);
      const std::int64_t pairs = tile.is_plain() ? 0 : pairs_in(product.depth);
      if (product.to.residual != nullptr)
        tile.sums_.prefetch_residual(afresh(product).to.from(first, 0), Slots{});
      if (pairs > 0) tile.add_pairs(pairs, lookahead);
      tile.add_singles({3 * pairs, product.depth});
      tile.finish(afresh(product), first);
    }
  }

 private:
  static constexpr std::int64_t kWidth = Vectors * kFloatLanes;
  using Weights = Floats[Vectors];

  struct Slots {
    std::int64_t last_lanes = kFloatLanes;

    WEFT_INLINE Slot operator()(int row, int vector) const {
      return {row, vector * kFloatLanes, vector + 1 < Vectors ? kFloatLanes : last_lanes};
    }
  };

  // Or GCC 12 works out every row's address early, and keeps them in vector registers.
  WEFT_INLINE static const PanelProduct& afresh(const PanelProduct& product) {
    return *unrelated(&product);
  }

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

  WEFT_INLINE PairedTile(const PanelProduct& product, std::int64_t first)
      : rows_(product.rows[0] + product.segments->offset + first * kBalancedRowFloats),
        panel_(product.panel),
        notes_(product.notes) {}

  WEFT_INLINE float row_note(int row, Note note) const {
    return rows_[row * kBalancedRowFloats + kMostPairedDepth + note];
  }
  WEFT_INLINE Floats column_note(int vector, Note note) const {
    return load<Floats>(notes_ + note * kWidth + vector * kFloatLanes);
  }
  WEFT_INLINE static void read(Weights& weights, const float* from) {
    unrolled<Vectors>(
        [&](int v) WEFT_INLINE_LAMBDA { weights[v] = load<Floats>(from + v * kFloatLanes); });
  }

  // These notes compare as their bits do, which leaves the vector units alone.
  WEFT_INLINE bool is_plain() const {
    std::int32_t ignored = 0;
    unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
      const auto bits = pinned(load<std::int32_t>(notes_ + kIgnorable * kWidth + v * kFloatLanes));
      ignored = bits > ignored ? bits : ignored;
    });
    std::int64_t margins = 0;
    unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
      const auto bits = pinned(bit_cast<std::int32_t>(row_note(row, kIgnorable)));
      margins |= std::int64_t{bits} - ignored;
    });
    return margins < 0;
  }

  // With each pair goes one of the steps that follow them all.
  WEFT_INLINE void add_pairs(std::int64_t pairs, Lookahead& lookahead) {
    sums_.for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
      sum = column_note(v, kExcess) + row_note(row, kExcess);
    });
    Lookahead ahead = lookahead;
    Cursor pair(rows_);
    Cursor single(rows_ + 2 * pairs);
    const float* pair_weights = panel_;
    const float* const end = panel_ + 2 * pairs * kWidth;
    for (const float* single_weights = end; pair_weights != end;
         pair_weights += 2 * kWidth, single_weights += kWidth) {
      ahead.advance_sparingly();
      Weights w[3];
      read(w[0], pair_weights);
      read(w[1], pair_weights + kWidth);
      read(w[2], single_weights);
      unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
        Weights& sums = sums_.at[row];
        unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
          add_product(sums[v], pair.at(row, v) + w[1][v], pair.at(row, v, 1) + w[0][v]);
          if constexpr (!Shares) sums[v] = fma(single.at(row, v), w[2][v], sums[v]);
        });
        const int other = (row + Rows / 2) % Rows;  // Its sums are not being waited for.
        unrolled<Shares ? Vectors : 0>([&](int v) WEFT_INLINE_LAMBDA {
          add_product(sums_.at[other][v], single.at(other, v), w[2][v]);
        });
      });
      pair.advance(2);
      single.advance(1);
    }
    lookahead = ahead;
  }

  WEFT_INLINE void add_singles(Range steps) {
    for (std::int64_t step = steps.begin; step < steps.end; ++step) {
      Weights w;
      read(w, panel_ + step * kWidth);
      sums_.for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
        sum = fma(floats(rows_[row * kBalancedRowFloats + step]), w[v], sum);
      });
    }
  }

  WEFT_INLINE void finish(const PanelProduct& product, std::int64_t first) {
    const Destination to = product.to.from(first, 0);
    const Slots slot_of{product.columns - (Vectors - 1) * kFloatLanes};
    Weights scale;
    Weights bias;
    unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
      scale[v] = column_note(v, kScale);
      bias[v] = bias_at(to, slot_of(0, v).column, slot_of(0, v).lanes);
    });
    sums_.for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
      sum = fma(sum * scale[v], floats(row_note(row, kScale)), bias[v]);
    });
    if (product.resumes) sums_.add(to.data, to.stride, slot_of);
    sums_.finish(to, slot_of);
  }

  RegisterBlock<Rows, Vectors> sums_{};
  const float* rows_;
  const float* panel_;
  const float* notes_;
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
    const std::int64_t runs = ceil_div(product.row_count, MostRows) * pairs_in(product.depth);
    auto lookahead = Lookahead::sparing(product.upcoming, runs, 3 * MostVectors * kVectorBytes);
    unrolled<kNoteCount * MostVectors>([&](int vector) WEFT_INLINE_LAMBDA {
      __builtin_prefetch(product.notes + (kNoteCount * MostVectors + vector) * kFloatLanes);
    });
    Tiling<Tile, MostRows, MostVectors>::multiply(product, lookahead);
  }

 private:
  template <int Rows, int Vectors>
  using Tile = PairedTile<Rows, Vectors, Shares && (Vectors > 1)>;
};

template <bool Available>
PairedKernels paired_kernels() {
  if constexpr (Available) {
    return {PairedProduct<8, 2, !Available>::kernels(), PairedProduct<10, 2, Available>::kernels(),
            PairedProduct<6, 3, Available>::kernels(), balance_rows, balance_panel};
  } else {
    return {};
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::PairedKernels
weft::cpu::kernels_for<weft::cpu::PairedKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return WEFT_ISA::paired_kernels<WEFT_ISA::kIsa == Isa::AVX512>();
}
