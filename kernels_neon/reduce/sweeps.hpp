// The loops of the reduction engine, once for every algebra `A`.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/reduce/reduce_kernels.hpp"
#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

// Vectors that are accumulated side by side, to hide the latency of each.
inline constexpr int kChains = 4;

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

// Leaves `kChains` rows in `to`, each in a quarter of a register, or in one lane if that is more.
template <class A>
WEFT_INLINE void sweep_rows(const A& algebra, const ReduceBlock& block,
                            const typename A::Element* const (&rows)[kChains],
                            typename A::Total* to) {
  using Counts = Register<UnsignedOfSize<kVectorBytes / A::kStep>>;
  typename A::State states[kChains] = {A::start(), A::start(), A::start(), A::start()};
  const std::int64_t steps = static_cast<std::uint64_t>(block.length) / A::kStep;
  for (std::int64_t step = 0; step < steps; ++step) {
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) {
      states[i] = A::add(states[i], algebra.term(rows[i] + step * A::kStep), step);
    }
  }
  if (const LaneOf<Counts> rest = block.length - steps * A::kStep; rest > 0) {
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) {
      const auto term = algebra.term(loadable(rows[i] + steps * A::kStep, block.end));
      states[i] = A::add(states[i], kLaneNumbers<Counts> < rest ? term : A::identity(), steps);
    }
  }
  const auto front = combine_pairs<A>(row_totals<A>(states[0]), row_totals<A>(states[1]));
  const auto back = combine_pairs<A>(row_totals<A>(states[2]), row_totals<A>(states[3]));
  const auto first = static_cast<typename A::Total>(block.first);
  if constexpr (kLanesOf<typename A::Totals> < kChains) {
    store(to, A::later(front, first));
    store(to + 2, A::later(back, first));
  } else {
    store(to, A::later(combine_pairs<A>(front, back), first));
  }
}

template <class A>
void reduce_rows(const ReduceParameters& parameters, const ReduceBlock& given, void* totals) {
  using Totals = typename A::Totals;
  constexpr int kLanes = kLanesOf<Totals>;
  constexpr int kLanesPerRow = ceil_div(kLanes, kChains);
  const A algebra(parameters);
  const ReduceBlock block = given;
  auto* const to = static_cast<typename A::Total*>(totals);

  std::int64_t offsets[kChains] = {0, block.pitch, 2 * block.pitch, 3 * block.pitch};
  for (std::int64_t row = 0; row < block.count; row += kChains) {
    if (row + kChains > block.count) {  // Spare chains repeat a row.
      offsets[3] = 0;
      if (row + 2 >= block.count) offsets[2] = 0;
      if (row + 1 >= block.count) offsets[1] = 0;
    }
    const auto* data = static_cast<const typename A::Element*>(block.data) + row * block.pitch;
    sweep_rows(algebra, block, {data, data + offsets[1], data + offsets[2], data + offsets[3]},
               to + row * kLanesPerRow);
  }
  for (std::int64_t left = block.count * kLanesPerRow / 2; kLanesPerRow > 1 && left >= block.count;
       left /= 2) {
    for (std::int64_t at = 0; at < left; at += kLanes) {
      store(to + at,
            combine_pairs<A>(load<Totals>(to + 2 * at), load<Totals>(to + 2 * at + kLanes)));
    }
  }
}

// Columns: neighbouring elements belong to neighbouring totals.

// A matrix's states wait in the first-level cache while a band of its rows streams past. Taller
// bands are more streams than a prefetcher follows.
inline constexpr int kStateBytes = 8192;
inline constexpr std::int64_t kBandRows = 8;

// Adds a band of rows to `Chains` neighbouring states.
template <int Chains, class A>
WEFT_INLINE void sweep_columns(const A& algebra, const ReduceBlock& block,
                               const typename A::Element* data, Range band,
                               typename A::State* saved) {
  typename A::State states[Chains];
#pragma GCC unroll 4
  for (int i = 0; i < Chains; ++i) states[i] = band.begin == 0 ? A::start() : saved[i];
  for (std::int64_t row = band.begin; row < band.end; ++row, data += block.stride) {
#pragma GCC unroll 4
    for (int i = 0; i < Chains; ++i) {
      const auto* elements = Chains == 1 ? loadable(data, block.end) : data + i * A::kStep;
      states[i] = A::add(states[i], algebra.term(elements), row);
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
  const auto* highest =
      data + block.width + (block.stride > 0 ? (block.length - 1) * block.stride : 0);
  const std::int64_t unguarded =
      loadable(highest, block.end) == highest ? vectors : block.width / A::kStep;
  const std::int64_t height = vectors <= kChains ? kBlockDepth : kBandRows;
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
  typename A::State states[kStateBytes / sizeof(typename A::State)];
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

template <class A>
Reducer reducer_of() {
  return {.step = A::kStep,
          .total_bytes = sizeof(typename A::Total),
          .max_width = kStateBytes / sizeof(typename A::State) * A::kStep,
          .rows = reduce_rows<A>,
          .columns = reduce_columns<A>,
          .merge = merge<A>,
          .finish = finish<A>};
}

}  // namespace weft::cpu::WEFT_ISA::reduction
