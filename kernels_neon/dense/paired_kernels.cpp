#include "kernels_neon/dense/paired_kernels.hpp"

#include "kernels_neon/dense/balancing.hpp"
#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/dense/tiling.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Each operation loads its own scalar, which takes nearly all of a Zen 4's loads. A lower tile
// leaves too few for the weights, and a taller one makes GCC 12 spill.
constexpr int kTileRows = 8;
constexpr int kTileVectors = 2;

template <int Rows, int Vectors>
class PairedTile {
 public:
  static void multiply(const PanelProduct& product, Range rows, Lookahead& lookahead) {
    Lookahead ahead = lookahead;
    const std::int64_t last_lanes = product.columns - (Vectors - 1) * kFloatLanes;
    for (std::int64_t first = rows.begin; first < rows.end; first += Rows) {
      const auto slot_of = [&](int row, int vector) WEFT_INLINE_LAMBDA {
        return Slot{first + row, vector * kFloatLanes,
                    vector + 1 < Vectors ? kFloatLanes : last_lanes};
      };
      PairedTile tile(product, first);
      const std::int64_t pairs = tile.is_plain() ? 0 : pairs_in(product.depth);
      tile.sums_.prefetch_residual(product.to, slot_of);
      if (pairs > 0) tile.add_pairs(pairs, ahead);
      tile.add_singles({3 * pairs, product.depth});
      tile.scale_back(product, slot_of);
      tile.sums_.finish(product.to, slot_of);
    }
    lookahead = ahead;
  }

 private:
  static constexpr std::int64_t kWidth = Vectors * kFloatLanes;
  static_assert(Vectors <= 2, "is_plain reads the first and the last");
  using Weights = Floats[Vectors];

  // A place in the tile's first row, once per vector: where the compiler sees that two operations
  // share a scalar it broadcasts that separately, and on a Zen 4 doing so takes an adder's turn.
  class Cursor {
   public:
    WEFT_INLINE explicit Cursor(const float* place) {
      unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA { places_[v] = unrelated(place); });
    }
    WEFT_INLINE Floats at(int row, int vector, int step = 0) const {
      return floats(places_[vector][row * kBalancedRowFloats + step]);
    }
    WEFT_INLINE void advance(int steps) {
      unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA { places_[v] = pinned(places_[v] + steps); });
    }

   private:
    const float* places_[Vectors];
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

  WEFT_INLINE bool is_plain() const {
    const float* const columns = notes_ + kIgnorable * kWidth;
    const float last = columns[kWidth - 1];
    const float ignored = columns[0] > last ? columns[0] : last;
    bool plain = false;
    unrolled<Rows>([&](int row)
                       WEFT_INLINE_LAMBDA { plain |= row_note(row, kIgnorable) < ignored; });
    return plain;
  }

  // With each pair goes one of the steps that follow them all.
  WEFT_INLINE void add_pairs(std::int64_t pairs, Lookahead& lookahead) {
    sums_.for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
      sum = column_note(v, kExcess) + row_note(row, kExcess);
    });
    Cursor pair(rows_);
    Cursor single(rows_ + 2 * pairs);
    const float* pair_weights = panel_;
    const float* const end = panel_ + 2 * pairs * kWidth;
    for (const float* single_weights = end; pair_weights != end;
         pair_weights += 2 * kWidth, single_weights += kWidth) {
      lookahead.advance<kTileVectors>();
      Weights w[3];
      read(w[0], pair_weights);
      read(w[1], pair_weights + kWidth);
      read(w[2], single_weights);
      sums_.for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
        sum = fma(pair.at(row, v) + w[1][v], pair.at(row, v, 1) + w[0][v], sum);
        sum = fma(single.at(row, v), w[2][v], sum);
      });
      pair.advance(2);
      single.advance(1);
    }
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

  // Also adds the bias, and the sums to resume from.
  template <class SlotOf>
  WEFT_INLINE void scale_back(const PanelProduct& product, const SlotOf& slot_of) {
    const Destination& to = product.to;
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
  }

  RegisterBlock<Rows, Vectors> sums_{};
  const float* rows_;
  const float* panel_;
  const float* notes_;
};

template <bool Available>
PairedKernels paired_kernels() {
  if constexpr (Available) {
    const auto multiply = [](const PanelProduct& product) {
      const std::int64_t runs = ceil_div(product.row_count, kTileRows) * pairs_in(product.depth);
      Lookahead lookahead(product.upcoming, runs, kTileVectors);
      unrolled<kNoteCount * kTileVectors>([&](int vector) WEFT_INLINE_LAMBDA {
        __builtin_prefetch(product.notes + (kNoteCount * kTileVectors + vector) * kFloatLanes);
      });
      Tiling<PairedTile, kTileRows, kTileVectors>::multiply(product, lookahead);
    };
    return {{kFloatLanes, kTileRows, kTileVectors * kFloatLanes, multiply},
            balance_rows,
            balance_panel};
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
