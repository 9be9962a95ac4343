// The register tile of the matrix product.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/requantize.hpp"
#include "kernels_neon/dense/sweep_tile.hpp"
#include "kernels_neon/dense/tiling.hpp"
#include "kernels_neon/simd/by_lane.hpp"

namespace weft::cpu::WEFT_ISA {

// How a tile multiplies, where one instruction takes a word of a row and a vector of the panel.
// `Words` is a class like `Scalars`, which has that instruction.
template <template <int> class Words, class T>
struct WordDot {
  using Element = T;
  using Sum = std::conditional_t<kIsCode<T>, Ints, Floats>;
  template <int Rows, int Vectors>
  using Sums =
      std::conditional_t<kIsCode<T>, CodeBlock<Rows, Vectors>, RegisterBlock<Rows, Vectors>>;

  static constexpr int kRows = 6;  // Three quarters of the registers hold sums.
  static constexpr int kStep = 1;  // The fewest words that can be taken.
  static constexpr int kRun = 4;   // The words that are taken together.

  // How many vectors of the panel there are registers for. NEON keeps the rows' scalars in them
  // too.
  static constexpr int held_vectors(int vectors) {
    return vectors > 4 ? 1 : kIsa == Isa::NEON && vectors == 4 ? 2 : vectors;
  }

  // Adds `Steps` outer products to `sums`.
  template <int Steps, int Rows, int Vectors>
  WEFT_INLINE static void accumulate(RegisterBlock<Rows, Vectors, Sum>& sums,
                                     const float* const (&rows)[Rows], std::int64_t at,
                                     const float* panel) {
    Words<Steps> left[Rows];
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) left[row].read(rows[row] + at);
    unrolled<Steps>([&](auto step) WEFT_INLINE_LAMBDA {
      constexpr int kHeld = held_vectors(Vectors);
#pragma GCC unroll 8
      for (int first = 0; first < Vectors; first += kHeld) {
        Sum right[kHeld];
#pragma GCC unroll 4
        for (int v = 0; v < kHeld; ++v) {
          right[v] = load<Sum>(panel + (step * Vectors + first + v) * kFloatLanes);
        }
#pragma GCC unroll 16
        for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
          for (int v = 0; v < kHeld; ++v) {
            Sum& sum = sums.at[row][first + v];
            sum = left[row].template fma_by<step>(right[v], sum);
          }
        }
      }
    });
  }
};

struct FloatDot : WordDot<Scalars, float> {};

// The width that a tile's lookahead is made for. Each request costs the second-level cache as much
// as a read; on a Zen 5, those for four vectors take a tenth of a product of codes.
template <class T>
WEFT_INLINE constexpr int fetched_vectors(int vectors) {
  return kIsCode<T> && kIsa == Isa::AVX512 ? 1 : vectors;
}

template <class Dot, int Rows, int Vectors>
class Tile {
 public:
  using Product = PanelProductOf<typename Dot::Element>;

  // Computes `rows` of `product`, a whole number of tiles. Without masks, its columns are whole
  // vectors.
  static void multiply(const Product& product, Range rows, Lookahead& lookahead) {
    Lookahead ahead = lookahead;
    const std::int64_t last_lanes =
        kHasMasks ? product.columns - (Vectors - 1) * kFloatLanes : kFloatLanes;
    const auto slot_of = [&](std::int64_t row, int vector) WEFT_INLINE_LAMBDA {
      return Slot{row, vector * kFloatLanes, vector + 1 < Vectors ? kFloatLanes : last_lanes};
    };
    multiply_tiles(product, rows, slot_of, ahead);
    lookahead = ahead;
  }

 private:
  using T = typename Dot::Element;
  using Sums = typename Dot::template Sums<Rows, Vectors>;

  template <class SlotOf>
  WEFT_INLINE static void multiply_tiles(const PanelProduct& product, Range rows,
                                         const SlotOf& slot_in_block, Lookahead& lookahead) {
    for (std::int64_t first = rows.begin; first < rows.end; first += Rows) {
      const auto slot_of = [&](int row, int vector)
                               WEFT_INLINE_LAMBDA { return slot_in_block(first + row, vector); };
      Sums sums;
      start(sums, product, slot_of);
      sums.prefetch_residual(product.to, slot_of);
      accumulate(sums, product, product.rows + first, lookahead);
      if (product.resumes) sums.add_earlier(product.to, slot_of);
      sums.finish(product.to, slot_of);
    }
  }

  // Tiles of codes are short, so all that they share is worked out before them.
  template <class SlotOf>
  WEFT_INLINE static void multiply_tiles(const PanelProductOf<Code>& product, Range rows,
                                         const SlotOf& slot_of, Lookahead& lookahead) {
    CodeDestination to = product.to.from(rows.begin, 0);
    Ints first[Vectors];
    unrolled<Vectors>([&](int vector) WEFT_INLINE_LAMBDA {
      const Slot slot = slot_of(0, vector);
      first[vector] = wrapping_add(load<Ints>(product.notes + slot.column),
                                   bias_at(to, slot.column, slot.lanes));
    });
    const std::int64_t tile_bytes = Rows * to.stride * to.element_bytes();
    const float* const* const end = product.rows + rows.end;
    for (const float* const* starts = product.rows + rows.begin; starts != end; starts += Rows) {
      Sums sums;
      sums.start(first);
      sums.prefetch_residual(to, slot_of);
      accumulate(sums, product, starts, lookahead);
      sums.finish(to, slot_of);
      to.data += tile_bytes;
      to.residual = moved(to.residual, Rows * to.residual_stride);
    }
  }

  template <class SlotOf>
  WEFT_INLINE static void start(Sums& sums, const PanelProduct& product, const SlotOf& slot_of) {
    const float* const bias = product.resumes ? nullptr : product.to.bias;
    sums.for_each([&](Floats& sum, int row, int vector) WEFT_INLINE_LAMBDA {
      const Slot slot = slot_of(row, vector);
      sum = row == 0 ? bias_at(bias, slot.column, slot.lanes) : sums.at[0][vector];
    });
  }

  WEFT_INLINE static void accumulate(Sums& sums, const Product& product,
                                     const float* const* row_starts, Lookahead& lookahead) {
    constexpr int kWidth = Vectors * kFloatLanes;
    const float* panel = product.panel + (kIsCode<T> ? product.skipped_first * kWidth : 0);
    const float* rows[Rows];
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) rows[row] = row_starts[row];
    if constexpr (requires { Dot::add_notes(sums, rows, product.panel); })
      Dot::add_notes(sums, rows, product.panel);
    const Segment* const last = product.segments + product.segment_count;
    for (const Segment* segment = product.segments; segment != last; ++segment) {
      std::int64_t at = segment->offset;
      const std::int64_t end = at + segment->length;
      for (; at <= end - Dot::kRun; at += Dot::kRun, panel = pinned(panel + Dot::kRun * kWidth)) {
        lookahead.advance<fetched_vectors<T>(Vectors), kIsCode<T> && kIsa == Isa::AVX512 ? 1 : 2>();
        Dot::template accumulate<Dot::kRun>(sums, rows, at, panel);
      }
      for (; at < end; at += Dot::kStep, panel = pinned(panel + Dot::kStep * kWidth)) {
        Dot::template accumulate<Dot::kStep>(sums, rows, at, panel);
      }
      if constexpr (kIsCode<T>) panel += product.skipped_between * kWidth;
    }
  }
};

// A whole `PanelProduct` in tiles of one dot step. Each `Dot` needs a name of its own, even in an
// unnamed namespace: GCC lets objects share what it makes from `DotTile`.
template <class Dot, int MostRows = Dot::kRows, int MostVectors = kVectorRegisters / 8>
class TiledProduct {
 public:
  using T = typename Dot::Element;

  WEFT_INLINE static GemmKernelsOf<T> kernels() {
    GemmKernelsOf<T> table{kFloatLanes, kTileRows, kTileColumns, multiply};
    if constexpr (kIsCode<T> || (kTileRows > 1 && std::is_base_of_v<FloatDot, Dot>)) {
      table.sweep = SweepTile<Dot, kTileRows, kTileVectors>::sweep;
      table.step = Dot::kStep;
      table.run = Dot::kRun;
      table.has_long_steps = Dot::kStep > 1 || requires { requires Dot::kHasLongSteps; };
    }
    return table;
  }

 private:
  static constexpr int kTileRows = MostRows;
  static constexpr int kTileVectors = MostVectors;
  static constexpr int kTileColumns = kTileVectors * kFloatLanes;

  template <int Rows, int Vectors>
  using DotTile = Tile<Dot, Rows, Vectors>;
  using Tiles = Tiling<DotTile, kTileRows, kTileVectors>;

  static void multiply(const PanelProductOf<T>& product) {
    const std::int64_t runs = ceil_div(product.row_count, kTileRows) * (product.depth / Dot::kRun);
    Lookahead lookahead(
        product.upcoming, runs,
        fetched_vectors<T>(static_cast<int>(ceil_div(product.columns, kFloatLanes))));
    if (!kHasMasks && product.columns % kFloatLanes != 0)
      return multiply_ragged(product, lookahead);
    Tiles::multiply(product, lookahead);
  }

  // Without masks the tiles write to a padded buffer, which spares each of them a form for a
  // partial vector. Floats are summed in the same order as without it.
  static void multiply_ragged(const PanelProductOf<T>& product, Lookahead& lookahead) {
    constexpr std::int64_t kBufferRows = 4 * kTileRows;
    alignas(Floats) float sums[kBufferRows][kTileColumns];
    alignas(Floats) float bias[kTileColumns];
    const auto pad = [&](const float* row, float* padded) WEFT_INLINE_LAMBDA {
      for_each_vector(product.columns, [&](std::int64_t at, std::int64_t lanes) WEFT_INLINE_LAMBDA {
        store(padded + at, load_some(row + at, lanes));
      });
      return padded;
    };
    DestinationOf<T> to = product.to;
    PanelProductOf<T> part = product;
    part.columns = round_up(product.columns, kFloatLanes);
    part.to = {reinterpret_cast<T*>(sums[0]), kTileColumns};
    if constexpr (!kIsCode<T>) {
      if (to.bias != nullptr) part.to.bias = pad(to.bias, bias);
      to.bias = nullptr;
    }
    for (std::int64_t first = 0; first < product.row_count; first += kBufferRows) {
      part.rows = product.rows + first;
      part.row_count = smaller(kBufferRows, product.row_count - first);
      if constexpr (!kIsCode<T>) {
        for (std::int64_t row = 0; product.resumes && row < part.row_count; ++row)
          pad(to.from(first + row, 0).data, sums[row]);
      }
      Tiles::multiply(part, lookahead);
      for (std::int64_t row = first; row < first + part.row_count; ++row)
        finish_row(sums[row - first], to.bias, to, row, product.columns);
    }
  }
};

}  // namespace weft::cpu::WEFT_ISA
