// The loops of the reduction engine, once for every algebra `A`.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/reduce/reduce_kernels.hpp"
#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

// Where to load a whole vector that starts at `element`.
template <class Element>
WEFT_INLINE const Element* loadable(const Element* element, const InputEnd& end) {
  const auto address = reinterpret_cast<std::uintptr_t>(element);
  if (__builtin_expect(address <= end.last_vector, 1)) return element;
  return reinterpret_cast<const Element*>(end.copy + (address - end.last_vector));
}

// Rows: the terms of one total are adjacent.

// A row's state as one register of totals, which are still to be combined with each other.
template <class A, int Piece = 0>
WEFT_INLINE auto row_totals(typename A::State state) {
  using Totals = typename A::Totals;
  const auto totals = A::later(A::template totals<Piece>(state, __builtin_ctz(A::kStep)),
                               kLaneNumbers<Totals> + Piece * kLanesOf<Totals>);
  if constexpr (Piece + 1 < A::kPieces) return A::combine(totals, row_totals<A, Piece + 1>(state));
  return totals;
}

// Combines each pair of neighbouring lanes, so that two registers become one.
template <class A, class Totals>
WEFT_INLINE Totals combine_pairs(Totals a, Totals b) {
  return A::combine(alternate_lanes<0>(a, b), alternate_lanes<1>(a, b));
}

// `sweep_rows` leaves a row's totals in a quarter of a register, or in one lane if that is more.
template <class A>
inline constexpr int kLanesPerRow = ceil_div(kLanesOf<typename A::Totals>, kChains);

template <class A, int Row>
WEFT_INLINE void store_row(typename A::Totals rows, typename A::Total* to) {
  if constexpr (kLanesPerRow<A> == 1) {
    *to = rows[Row];
  } else {
    store(to, pick_lanes<Row * kLanesPerRow<A>, 1>(rows, rows,
                                                   std::make_index_sequence<kLanesPerRow<A>>{}));
  }
}

// The `kChains` rows that are `skips` rows after the one at `data`.
template <class A>
WEFT_INLINE void sweep_rows(const A& algebra, const ReduceBlock& block,
                            const typename A::Element* data, const std::int64_t (&skips)[kChains],
                            typename A::Total* to) {
  using Counts = typename A::Counts;
  typename A::State states[kChains] = {A::start(), A::start(), A::start(), A::start()};
  Counts position{};
  for (const auto* end = data + (block.length & -A::kStep); data < end;
       data += A::kStep, position += 1) {
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) {
      states[i] = A::add(states[i], algebra.term(data + skips[i] * block.pitch), position);
    }
  }
  if (const LaneOf<Counts> rest = block.length & (A::kStep - 1); rest > 0) {
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) {
      const auto term = algebra.term(loadable(data + skips[i] * block.pitch, block.end));
      states[i] = A::add(states[i], kLaneNumbers<Counts> < rest ? term : A::identity(), position);
    }
  }
  auto front = combine_pairs<A>(row_totals<A>(states[0]), row_totals<A>(states[1]));
  auto back = combine_pairs<A>(row_totals<A>(states[2]), row_totals<A>(states[3]));
  constexpr int kThird = kLanesOf<typename A::Totals> < kChains ? 0 : 2;
  if constexpr (kThird > 0) front = back = combine_pairs<A>(front, back);
  front = A::later(front, static_cast<typename A::Total>(block.first));
  back = A::later(back, static_cast<typename A::Total>(block.first));
  store_row<A, 0>(front, to);
  store_row<A, 1>(front, to + skips[1] * kLanesPerRow<A>);
  store_row<A, kThird>(back, to + skips[2] * kLanesPerRow<A>);
  store_row<A, kThird + 1>(back, to + skips[3] * kLanesPerRow<A>);
}

// Each chain takes a quarter of the rows, so that it reads one long stream. The last ones may
// overlap.
template <class A>
void reduce_rows(const ReduceParameters& parameters, const ReduceBlock& given, void* totals) {
  using Totals = typename A::Totals;
  constexpr int kLanes = kLanesOf<Totals>;
  const A algebra(parameters);
  const ReduceBlock block = given;
  auto* const to = static_cast<typename A::Total*>(totals);

  const std::int64_t quarter = ceil_div(block.count, kChains);
  const std::int64_t last = block.count - quarter;
  const std::int64_t skips[kChains] = {0, last < quarter ? last : quarter,
                                       last < 2 * quarter ? last : 2 * quarter, last};
  for (std::int64_t row = 0; row < quarter; ++row) {
    const auto* data = static_cast<const typename A::Element*>(block.data) + row * block.pitch;
    sweep_rows(algebra, block, data, skips, to + row * kLanesPerRow<A>);
  }
  for (std::int64_t left = block.count * kLanesPerRow<A> / 2;
       kLanesPerRow<A> > 1 && left >= block.count; left /= 2) {
    for (std::int64_t at = 0; at < left; at += kLanes) {
      store(to + at,
            combine_pairs<A>(load<Totals>(to + 2 * at), load<Totals>(to + 2 * at + kLanes)));
    }
  }
}

// Columns: neighbouring elements belong to neighbouring totals.

// Adds a band of rows to `Chains` neighbouring states.
template <int Chains, class A>
WEFT_INLINE void sweep_columns(const A& algebra, const ReduceBlock& block,
                               const typename A::Element* data, Range band,
                               typename A::State* saved) {
  typename A::State states[Chains];
#pragma GCC unroll 4
  for (int i = 0; i < Chains; ++i) states[i] = band.begin == 0 ? A::start() : saved[i];
  auto position = splat<typename A::Counts>(band.begin);
  for (std::int64_t row = band.size(); row > 0; --row, data += block.stride, position += 1) {
#pragma GCC unroll 4
    for (int i = 0; i < Chains; ++i) {
      const auto* elements = Chains == 1 ? loadable(data, block.end) : data + i * A::kStep;
      states[i] = A::add(states[i], algebra.term(elements), position);
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < Chains; ++i) saved[i] = states[i];
}

template <class A, int Piece = 0>
WEFT_INLINE void store_totals(typename A::State state, const ReduceBlock& block,
                              typename A::Total* to) {
  const auto totals = A::template totals<Piece>(state, block.index_shift);
  store(to, A::later(totals, static_cast<typename A::Total>(block.first)));
  if constexpr (Piece + 1 < A::kPieces) {
    store_totals<A, Piece + 1>(state, block, to + kLanesOf<typename A::Totals>);
  }
}

template <class A>
WEFT_INLINE void sweep_matrix(const A& algebra, const ReduceBlock& block,
                              const typename A::Element* data, typename A::State* states) {
  const std::int64_t vectors = ceil_div(block.width, A::kStep);
  // Two vectors left over take longer alone than with spare ones, which may be read if they exist.
  const std::int64_t padded = (vectors + 2) & -kChains;
  const std::int64_t reach =
      (block.stride > 0 ? (block.length - 1) * block.stride : 0) + padded * A::kStep;
  const bool readable =
      reinterpret_cast<std::uintptr_t>(data) + reach * sizeof *data <= block.end.last_vector;
  const std::int64_t unguarded = readable ? padded : block.width / A::kStep;
  const std::int64_t height = vectors <= kChains ? kBlockDepth : block.band_rows;
  Range band{0, 0};
  do {
    band = {band.end, band.end + height < block.length ? band.end + height : block.length};
    const auto* top = data + band.begin * block.stride;
    std::int64_t v = 0;
    for (; v + kChains <= unguarded; v += kChains) {
      sweep_columns<kChains>(algebra, block, top + v * A::kStep, band, states + v);
    }
    for (; v < vectors; ++v) sweep_columns<1>(algebra, block, top + v * A::kStep, band, states + v);
  } while (band.end < block.length);
}

template <class A>
void reduce_columns(const ReduceParameters& parameters, const ReduceBlock& given, void* totals) {
  const A algebra(parameters);
  const ReduceBlock block = given;
  auto* const states = static_cast<typename A::State*>(block.states);
  for (std::int64_t matrix = 0; matrix < block.count; ++matrix) {
    const auto* data = static_cast<const typename A::Element*>(block.data) + matrix * block.pitch;
    sweep_matrix(algebra, block, data, states);
    auto* const to = static_cast<typename A::Total*>(totals) + matrix * block.width;
    for (std::int64_t v = 0; v * A::kStep < block.width; ++v) {
      store_totals<A>(states[v], block, to + v * A::kStep);
    }
  }
}

// Totals.

template <class A>
void merge(const ReduceMerge& given, void* totals) {
  using Total = typename A::Total;
  using Totals = typename A::Totals;
  const ReduceMerge block = given;
  for (std::int64_t matrix = 0; matrix < block.count; ++matrix) {
    const Total* from = static_cast<const Total*>(block.totals) + matrix * block.pitch;
    Total* to = static_cast<Total*>(totals) + matrix * block.width;
    for (std::int64_t at = 0; at < block.width; at += kLanesOf<Totals>) {
      auto sum = load<Totals>(from + at);
      for (std::int64_t row = 1; row < block.length; ++row) {
        const auto next = load<Totals>(from + at + row * block.stride);
        sum = A::combine(sum, A::later(next, static_cast<Total>(row * block.index_stride)));
      }
      store(to + at, sum);
    }
  }
}

template <class A>
void finish(const ReduceParameters& parameters, const void* totals, std::int64_t count,
            void* results) {
  A(parameters).finish(static_cast<const typename A::Total*>(totals), count, results);
}

// Measured on Zen 4: the wider the totals, the more a row costs to combine across its lanes.
template <class A>
inline constexpr int kShortRow = A::kStep * A::kPieces > 16 ? A::kStep* A::kPieces / 4 : 4;

template <class A>
Reducer reducer_of() {
  return {.step = A::kStep,
          .short_row = kShortRow<A>,
          .element_bytes = sizeof(typename A::Element),
          .state_bytes = sizeof(typename A::State) / A::kStep,
          .total_bytes = sizeof(typename A::Total),
          .rows = reduce_rows<A>,
          .columns = reduce_columns<A>,
          .merge = merge<A>,
          .finish = finish<A>};
}

}  // namespace weft::cpu::WEFT_ISA::reduction
