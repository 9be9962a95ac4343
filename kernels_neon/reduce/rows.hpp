// The loop over rows, where the terms of one total are adjacent; once for every algebra `A`.
//
// Each row leaves a few neighbouring lanes of totals. Those of many rows are then combined pairwise
// together, so that a row costs about one such step and not one for each halving.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/reduce/algebra.hpp"
#include "kernels_neon/simd/spread.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

// A state as one register, in which each total stands for `kSpan` neighbouring lanes. A row
// gave it `terms` terms at a time.
template <class A, int Piece = 0>
WEFT_INLINE auto row_totals(typename A::State state, typename A::Counts offsets,
                            int terms = A::kStep) {
  const auto totals = A::template totals<Piece>(state, {__builtin_ctz(terms), offsets});
  if constexpr (Piece + 1 < A::kPieces) {
    return A::combine(totals, row_totals<A, Piece + 1>(state, offsets, terms));
  }
  return totals;
}

template <class A>
inline constexpr int kSpan = A::kStep / kLanesOf<typename A::Totals>;

template <class A, class Totals>
WEFT_INLINE Totals combine_pairs_of_parts(Totals a, Totals b) {
  return A::combine(alternate_lanes_of_parts<0>(a, b), alternate_lanes_of_parts<1>(a, b));
}

// Combines each pair of neighbouring lanes, so that two registers become one.
template <class A, class Totals>
WEFT_INLINE Totals combine_pairs(Totals a, Totals b) {
  return by_source<2>(combine_pairs_of_parts<A>(a, b));
}

// The same for each four, and four registers.
template <class A, class Totals>
WEFT_INLINE Totals combine_quads(const Totals (&rows)[kChains]) {
  const Totals front = combine_pairs_of_parts<A>(rows[0], rows[1]);
  const Totals back = combine_pairs_of_parts<A>(rows[2], rows[3]);
  if constexpr (kRegisterParts == 2 && kLanesOf<Totals> == 4) {  // Each four span both parts.
    return A::combine(__builtin_shufflevector(front, back, 0, 1, 6, 7),
                      __builtin_shufflevector(front, back, 2, 3, 4, 5));
  } else {
    return by_source<4>(combine_pairs_of_parts<A>(front, back));
  }
}

// In place, from `lanes` totals for each row to one.
template <class A>
WEFT_INLINE void combine_lanes_of_rows(typename A::Total* totals, std::int64_t rows,
                                       std::int64_t lanes) {
  using Totals = typename A::Totals;
  constexpr int kLanes = kLanesOf<Totals>;
  for (std::int64_t left = rows * lanes / 2; left >= rows; left /= 2) {
    for (std::int64_t at = 0; at < left; at += kLanes) {
      store(totals + at, combine_pairs<A>(held(load<Totals>(totals + 2 * at)),
                                          held(load<Totals>(totals + 2 * at + kLanes))));
    }
  }
}

// Long rows.

// `sweep_rows` leaves a row's totals in a quarter of a register, or in one lane if that is more.
template <class A>
inline constexpr int kLanesPerRow = ceil_div(kLanesOf<typename A::Totals>, kChains);

template <class A, int Row>
WEFT_INLINE void store_row(typename A::Totals rows, typename A::Total* to) {
  constexpr int kBytes = kLanesPerRow<A> * sizeof *to;
  if constexpr (kBytes <= sizeof(std::uint64_t)) {
    store(to, bit_cast<Register<UnsignedOfSize<kBytes>>>(rows)[Row]);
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
  const auto* const end = data + (block.length & -A::kStep);
  const auto chain = [&](int i) { return data + skips[i] * block.pitch; };
  typename A::State states[kChains];
  prefetch_after<kChains>(block.prefetch, chain);
#pragma GCC unroll 4
  for (int i = 0; i < kChains; ++i) {
    states[i] = A::first(term_at(algebra, chain(i)));
  }
  auto position = splat<Counts>(1);
  for (data += A::kStep; data < end; data += A::kStep, position += 1) {
    prefetch_after<kChains>(block.prefetch, chain);
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) {
      states[i] = A::add(states[i], term_at(algebra, chain(i)), position);
    }
  }
  if (const LaneOf<Counts> rest = block.length & (A::kStep - 1); rest > 0) {
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) {
      const auto term = algebra.term(load<typename A::Elements>(loadable(chain(i), block.end)));
      states[i] = A::add(states[i], kLaneNumbers<Counts> < rest ? term : A::identity(), position);
    }
  }
  typename A::Totals rows[kChains];
#pragma GCC unroll 4
  for (int i = 0; i < kChains; ++i) rows[i] = row_totals<A>(states[i], kLaneNumbers<Counts>);
  constexpr int kThird = kLanesOf<typename A::Totals> < kChains ? 0 : 2;
  const auto front = A::later(
      kThird > 0 ? combine_quads<A>(rows) : combine_pairs<A>(rows[0], rows[1]), block.first);
  const auto back = kThird > 0 ? front : A::later(combine_pairs<A>(rows[2], rows[3]), block.first);
  store_row<A, 0>(front, to);
  store_row<A, 1>(front, to + skips[1] * kLanesPerRow<A>);
  store_row<A, kThird>(back, to + skips[2] * kLanesPerRow<A>);
  store_row<A, kThird + 1>(back, to + skips[3] * kLanesPerRow<A>);
}

// Each chain takes a quarter of the rows, so that it reads one long stream. The last ones may
// overlap. Returns how many lanes each row has left.
template <class A>
WEFT_INLINE std::int64_t sweep_long_rows(const A& algebra, const ReduceBlock& block,
                                         typename A::Total* to) {
  const std::int64_t quarter = ceil_div(block.count, kChains);
  const std::int64_t last = block.count - quarter;
  const std::int64_t skips[kChains] = {0, last < quarter ? last : quarter,
                                       last < 2 * quarter ? last : 2 * quarter, last};
  for (std::int64_t row = 0; row < quarter; ++row) {
    const auto* data = static_cast<const typename A::Element*>(block.data) + row * block.pitch;
    sweep_rows(algebra, block, data, skips, to + row * kLanesPerRow<A>);
  }
  return kLanesPerRow<A>;
}

// Rows that fit in a vector.

// The lanes that each row is given: a power of two, and all of them unless rows are close enough
// together to share a vector.
template <class A>
WEFT_INLINE std::int64_t slot_for(const ReduceBlock& block) {
  if (!kHasLookup || block.pitch < 0) return A::kStep;
  std::int64_t slot = kSpan<A> < 2 ? 2 : kSpan<A>;
  while (slot < A::kStep && (slot < block.length || slot < block.pitch)) slot *= 2;
  return slot;
}

// Stores four registers in which each row has `lanes` lanes, halved twice if there are that many.
// Returns where they end.
template <class A, class Totals>
WEFT_INLINE auto* store_halved(const Totals (&rows)[kChains], std::int64_t lanes,
                               std::int64_t first, typename A::Total* to) {
  const auto put = [&](Totals totals) __attribute__((always_inline)) {
    store(to, A::later(totals, first));
    to += kLanesOf<Totals>;
  };
  if (lanes == 1) {
#pragma GCC unroll 4
    for (const Totals totals : rows) put(totals);
  } else if (lanes == 2) {
    put(combine_pairs<A>(rows[0], rows[1]));
    put(combine_pairs<A>(rows[2], rows[3]));
  } else {
    put(combine_quads<A>(rows));
  }
  return to;
}

// Returns how many lanes each row has left.
template <class A>
WEFT_INLINE std::int64_t sweep_short_rows(const A& algebra, const ReduceBlock& block,
                                          typename A::Total* to) {
  using Element = typename A::Element;
  using Count = LaneOf<typename A::Counts>;
  const std::int64_t slot = slot_for<A>(block);
  const std::int64_t rows = A::kStep >> __builtin_ctzll(slot);
  const bool spreads = rows > 1 && block.pitch != slot;
  const Spreader<Element> spreader(spreads ? block.pitch : 2, spreads ? slot : 2);
  const auto offsets = kLaneNumbers<typename A::Counts> & static_cast<Count>(slot - 1);
  const auto in_row = offsets < static_cast<Count>(block.length);

  const auto* data = static_cast<const Element*>(block.data);
  const std::int64_t jump = rows * block.pitch;
  const std::int64_t furthest = jump > 0 ? (kChains - 1) * jump : 0;
  for (std::int64_t left = ceil_div(block.count, rows); left > 0;
       left -= kChains, data += kChains * jump) {
    prefetch_after<kChains>(block.prefetch, [&](int i) { return data + i * A::kStep; });
    Register<Element> loaded[kChains];
    const auto load_each = [&](const auto& place) __attribute__((always_inline)) {
      if (spreads) {
#pragma GCC unroll 4
        for (int i = 0; i < kChains; ++i) loaded[i] = spreader.load_rows(place(i));
      } else {
#pragma GCC unroll 4
        for (int i = 0; i < kChains; ++i) loaded[i] = load<Register<Element>>(place(i));
      }
    };
    const auto last = reinterpret_cast<std::uintptr_t>(data + furthest);
    if (left >= kChains && last <= block.end.last_load) [[likely]] {
      load_each([&](int i) { return data + i * jump; });
    } else {  // Those past the last are the first again.
      load_each([&](int i) { return loadable(data + (i < left ? i * jump : 0), block.end); });
    }
    typename A::Totals totals[kChains];
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) {
      const auto term = algebra.term(
          pick_lanes<0, 1>(loaded[i], loaded[i], std::make_index_sequence<A::kStep>{}));
      totals[i] = row_totals<A>(A::first(in_row ? term : A::identity()), offsets);
    }
    to = store_halved<A>(totals, slot / kSpan<A>, block.first, to);
  }
  return ceil_div(slot / kSpan<A>, kChains);
}

template <class A>
void reduce_rows(const ReduceParameters& parameters, const ReduceBlock& given, void* totals) {
  const A algebra(parameters);
  const ReduceBlock block = given;
  auto* const to = static_cast<typename A::Total*>(totals);
  const std::int64_t lanes = block.length > A::kStep ? sweep_long_rows(algebra, block, to)
                                                     : sweep_short_rows(algebra, block, to);
  if constexpr (kLanesPerRow<A> > 1) combine_lanes_of_rows<A>(to, block.count, lanes);
}

// For an algebra `Long` that takes terms faster than `A`, but has more to do at the end of a row.
template <class A, class Long>
void reduce_rows_by_length(const ReduceParameters& parameters, const ReduceBlock& given,
                           void* totals) {
  constexpr int kFewestVectors = 20;  // Measured on Zen 3, for float16.
  if (given.length < kFewestVectors * Long::kStep) return reduce_rows<A>(parameters, given, totals);
  const ReduceBlock block = given;
  auto* const to = static_cast<typename Long::Total*>(totals);
  combine_lanes_of_rows<Long>(to, block.count, sweep_long_rows(Long(parameters), block, to));
}

}  // namespace weft::cpu::WEFT_ISA::reduction
