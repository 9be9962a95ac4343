// The loop over wide columns, whose states wait in memory; once for every algebra `A`.
//
// It reads several rows side by side. They lie far apart and each is followed by the row after it,
// so that they are a few long streams, which the caches deliver faster than many short ones.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/cache_line.hpp"
#include "kernels_neon/reduce/algebra.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

// AVX2 is slow to store a state of two registers, so it gives one twice the rows instead of taking
// two at a time.
template <class A>
inline constexpr int kStreams =
    kIsa == Isa::AVX2 && sizeof(typename A::State) > kVectorBytes ? 8 : 4;

template <class A>
inline constexpr int kStreamedStates = 8 / kStreams<A>;

// Terms out of order cost an ordered algebra a merge, which only that many rows pay for. Otherwise
// its rows are adjacent.
template <class A>
inline constexpr bool kStreamsApart = !A::kOrdered || kStreams<A> == 8;

template <class Element>
WEFT_INLINE bool can_read_rows(const ReduceBlock& block, const Element* data, std::int64_t rows,
                               std::int64_t width) {
  return can_read(data, (block.stride > 0 ? (rows - 1) * block.stride : 0) + width, block.end);
}

// The rows `first`, `first + apart` and so on, which lie `stride` apart. Each has instructions of
// its own, whose loads the hardware's prefetchers can then follow.
struct StreamedRows {
  std::int64_t first;
  std::int64_t apart;
  std::int64_t stride;

  template <class Counts>
  WEFT_INLINE Counts position(int row) const {
    return splat<Counts>(static_cast<LaneOf<Counts>>(first + row * apart));
  }
};

// One turn: adds a vector of each row to each of `kStreamedStates`.
template <class A>
WEFT_INLINE void add_streams(const A& algebra, const typename A::Element* data, StreamedRows rows,
                             typename A::State* saved) {
  constexpr int kStates = kStreamedStates<A>;
  typename A::State states[kStates];
#pragma GCC unroll 2
  for (int i = 0; i < kStates; ++i) {
    states[i] = __builtin_expect(rows.first == 0, 0) ? A::start() : saved[i];
  }
#pragma GCC unroll 8
  for (int row = 0; row < kStreams<A>; ++row, data += rows.stride) {
    // Both loads come first, so that NEON pairs them.
    const auto left = term_at(algebra, data);
    const auto position = rows.position<typename A::Counts>(row);
    if constexpr (kStates > 1) {
      states[1] = A::add(states[1], term_at(algebra, data + A::kStep), position);
    }
    states[0] = A::add(states[0], left, position);
  }
#pragma GCC unroll 2
  for (int i = 0; i < kStates; ++i) saved[i] = states[i];
}

// The same for an index, whose state may have taken later rows already. It first assumes that no
// term is NaN, which takes fewer instructions.
template <class A>
  requires(A::kOrdered && kStreamsApart<A>)
WEFT_INLINE void add_streams(const A& algebra, const typename A::Element* data, StreamedRows rows,
                             typename A::State* saved) {
  using Counts = typename A::Counts;
  using Numbers = typename A::Numbers;
  const auto term = [&](int row) { return term_at(algebra, data + row * rows.stride); };
  const auto before = __builtin_expect(rows.first == 0, 0) ? A::start() : *saved;
  typename A::State state{};
  Ints nans{};
#pragma GCC unroll 4
  for (int row = 0; row < kStreams<A>; row += 2) {
    const auto upper = term(row);
    const auto lower = term(row + 1);
    if constexpr (A::kHasNans) nans |= either_is_nan(upper, lower);
    state = row == 0 ? typename A::State{upper, rows.position<Counts>(0)}
                     : A::template add<Numbers>(state, upper, rows.position<Counts>(row));
    state = A::template add<Numbers>(state, lower, rows.position<Counts>(row + 1));
  }
  *saved = A::template merge<Numbers>(before, state);
  if (!A::kHasNans || lane_bits(nans) == 0) [[likely]] {
    return;
  }
  state = {A::identity(), rows.position<Counts>(0)};
  for (int row = 0; row < kStreams<A>; ++row) {
    state = A::add(state, term(row), rows.position<Counts>(row));
  }
  *saved = A::merge(before, state);
}

// Starts the states of a matrix, and returns how many of its rows they have taken. It leaves a last
// row whose vectors would reach past the input.
template <class A>
[[gnu::noinline]] std::int64_t sweep_streams(const ReduceParameters& parameters,
                                             const ReduceBlock& given,
                                             const typename A::Element* data,
                                             typename A::State* states) {
  const A algebra(parameters);
  const ReduceBlock block = given;
  constexpr int kStates = kStreamedStates<A>;
  constexpr int kLines = ceil_div(kStates * sizeof(typename A::Elements), kCacheLine);
  const std::int64_t width = round_up(block.width, kStates * A::kStep);
  // Of whole rows, so that the order of the terms does not depend on where those are cut.
  const std::int64_t reach = round_up(block.width + block.beyond, kStates * A::kStep);
  const std::int64_t length = block.length - !can_read_rows(block, data, block.length, reach);
  if (!can_read_rows(block, data, length, reach)) return 0;
  const std::int64_t bands = length / kStreams<A>;
  const std::int64_t apart = kStreamsApart<A> ? bands : 1;
  for (std::int64_t band = 0; band < bands; ++band) {
    const StreamedRows rows{kStreamsApart<A> ? band : band * kStreams<A>, apart,
                            apart * block.stride};
    const auto* top = data + rows.first * block.stride;
    for (auto* saved = states; saved != states + width / A::kStep;
         saved += kStates, top += kStates * A::kStep) {
      prefetch_after<kStreams<A> * kLines>(block.prefetch, [&](int i) {
        return top + i / kLines * rows.stride + i % kLines * A::kStep;
      });
      add_streams(algebra, top, rows, saved);
    }
  }
  return bands * kStreams<A>;
}

// Algebras that differ only in their totals share one loop.
template <class A>
WEFT_INLINE auto streams_of() {
  if constexpr (requires { typename A::Streamed; }) {
    return sweep_streams<typename A::Streamed>;
  } else {
    return sweep_streams<A>;
  }
}

}  // namespace weft::cpu::WEFT_ISA::reduction
