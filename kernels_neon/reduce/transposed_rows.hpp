// The loop over many short rows; once for every algebra `A` that suits it.
//
// A group of rows is transposed in words of four bytes, so that each row has one word of a state to
// itself. Little or nothing is then left to combine across lanes.
#pragma once

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/reduce/columns.hpp"
#include "kernels_neon/reduce/rows.hpp"
#include "kernels_neon/simd/steering.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

using Words = Register<std::uint32_t>;

inline constexpr int kGroupRows = kLanesOf<Words>;
inline constexpr int kPartWords = 4;  // Loaded from each row at a time.

template <class A>
inline constexpr int kWordTerms = A::kStep / kGroupRows;

// It pays where shuffles across a register are dear. AVX-512 gains nothing on Zen 5, and NEON saves
// no instructions.
template <class A>
inline constexpr bool kTransposable =
    kIsa == Isa::AVX2 && sizeof(typename A::Elements) == kVectorBytes &&
    (kWordTerms<A> == 1 || sizeof(typename A::Total) <= sizeof(std::uint32_t));

template <class A>
inline constexpr int kPartTerms = kPartWords * kWordTerms<A>;

// Vector `i` gets a part of the rows `i` and `kPartWords + i` of a group. `ahead` goes through a
// dense group in memory order.
template <class Element>
WEFT_INLINE void load_group(const ReduceBlock& block, const Element* first, const Element*& ahead,
                            Words (&words)[kPartWords]) {
  constexpr int kStep = kLanesOf<Register<Element>>;
  prefetch_after<2>(block.prefetch, [&](int i) { return ahead + 2 * i * kStep; });
  ahead += kPartWords * kStep;
#pragma GCC unroll 4
  for (int i = 0; i < kPartWords; ++i) {
    words[i] = load_parts(first + i * block.pitch, kPartWords * block.pitch);
  }
}

// Made once, and held: GCC 12 would make each anew from a scalar wherever a group uses it.
template <class A>
struct GroupConstants {
  typename A::Lanes identity = held(A::identity());
  typename A::Counts one = held(splat<typename A::Counts>(1));
};

// Transposes the terms, and adds them in their order. It reads whole parts of each row.
template <class A>
WEFT_INLINE auto state_of_group(const A& algebra, const ReduceBlock& block,
                                const GroupConstants<A>& constants,
                                const typename A::Element* rows) {
  using Counts = typename A::Counts;
  const auto term = [&](Words words) {
    return algebra.term(bit_cast<typename A::Elements>(words));
  };
  const auto* ahead = rows;
  auto state = A::start();
  if constexpr (A::kOrdered) state.best = constants.identity;
  Counts position{};
  Words words[kPartWords];
  const auto load_part = [&]() __attribute__((always_inline)) {
    load_group(block, rows, ahead, words);
    zip_rounds<kPartWords, kPartWords>(words);
    rows += kPartTerms<A>;
  };
  std::int64_t left = block.length;
  for (; left >= kPartTerms<A>; left -= kPartTerms<A>) {
    load_part();
#pragma GCC unroll 4
    for (int i = 0; i < kPartWords; ++i, position += constants.one) {
      state = A::add(state, term(words[i]), position);
    }
  }
  if (left == 0) return state;
  load_part();
#pragma GCC unroll 4
  for (int i = 0; i < kPartWords - (kWordTerms<A> == 1); ++i, position += constants.one) {
    if (i * kWordTerms<A> >= left) break;
    auto terms = term(words[i]);
    if constexpr (kWordTerms<A> > 1) {
      const auto rest =
          static_cast<LaneOf<Counts>>(block.length % kPartTerms<A> - i * kWordTerms<A>);
      terms = kLaneNumbers<Counts> % kWordTerms<A> < rest ? terms : constants.identity;
    }
    state = A::add(state, terms, position);
  }
  return state;
}

// Where states combine as they are, it is cheaper to transpose only those.
template <class A>
  requires(sizeof(typename A::State) == kVectorBytes)
WEFT_INLINE auto state_of_group(const A& algebra, const ReduceBlock& block,
                                const GroupConstants<A>& constants,
                                const typename A::Element* rows) {
  using Counts = typename A::Counts;
  using State = typename A::State;
  const std::int64_t last = (block.length - 1) & -kPartTerms<A>;
  const auto in_row =
      kLaneNumbers<Counts> % kPartTerms<A> < static_cast<LaneOf<Counts>>(block.length - last);
  const auto* ahead = rows;
  Words words[kPartWords];
  const auto term = [&](int i) { return algebra.term(bit_cast<typename A::Elements>(words[i])); };
  State states[kPartWords];
  load_group(block, rows + last, ahead, words);
#pragma GCC unroll 4
  for (int i = 0; i < kPartWords; ++i) states[i] = A::first(in_row ? term(i) : constants.identity);
  for (const auto* const end = rows + last; rows != end; rows += kPartTerms<A>) {
    load_group(block, rows, ahead, words);
#pragma GCC unroll 4
    for (int i = 0; i < kPartWords; ++i) states[i] = A::add(states[i], term(i), Counts{});
  }
  const auto halved = [](State a, State b) WEFT_INLINE_LAMBDA {
    return A::combine(
        bit_cast<State>(alternate_lanes_of_parts<0>(bit_cast<Words>(a), bit_cast<Words>(b))),
        bit_cast<State>(alternate_lanes_of_parts<1>(bit_cast<Words>(a), bit_cast<Words>(b))));
  };
  return halved(halved(states[0], states[1]), halved(states[2], states[3]));
}

// The totals that are left of each row.
template <class A>
inline constexpr int kWordTotals = ceil_div(sizeof(std::uint32_t), sizeof(typename A::Total));

template <class A>
WEFT_INLINE void store_group(const A& algebra, typename A::State state, const ReduceBlock& block,
                             void* to) {
  if constexpr (kWordTerms<A> > 1) {
    const auto offsets = kLaneNumbers<typename A::Counts> % kWordTerms<A>;
    store(to, A::later(row_totals<A>(state, offsets, kWordTerms<A>), block.first));
  } else if (block.result_bytes == 0) {
    store_totals<A>(state, block, static_cast<typename A::Total*>(to));
  } else if constexpr (A::kOrdered) {
    algebra.finish_positions(state, to);
  } else {
    typename A::Total totals[kGroupRows];
    store_totals<A>(state, block, totals);
    algebra.finish(totals, kGroupRows, to);
  }
}

// Reads and writes whole groups; `row_bytes` for each row.
template <class A>
[[gnu::flatten]] void sweep_groups(const ReduceParameters& parameters, const ReduceBlock& given,
                                   std::byte* to, std::int64_t row_bytes) {
  const A algebra(parameters);
  const ReduceBlock block = given;
  const GroupConstants<A> constants;
  const auto* rows = static_cast<const typename A::Element*>(block.data);
  for (const std::byte* const end = to + block.count * row_bytes; to != end;
       to += kGroupRows * row_bytes, rows += kGroupRows * block.pitch) {
    store_group(algebra, state_of_group(algebra, block, constants, rows), block, to);
  }
}

struct GroupSweep {
  void (*sweep)(const ReduceParameters&, const ReduceBlock&, std::byte*, std::int64_t);
  std::int64_t element_bytes;
  std::int64_t row_bytes;
};

// Groups that reach past the input or the output go through copies.
[[gnu::noinline]] inline void sweep_any_rows(const ReduceParameters& parameters,
                                             const ReduceBlock& block, std::byte* to,
                                             const GroupSweep& groups) {
  const auto* const rows = static_cast<const std::byte*>(block.data);
  const std::int64_t pitch = block.pitch * groups.element_bytes;
  const std::int64_t length = block.length * groups.element_bytes;
  const std::int64_t overhang = round_up(length, kPartWords * sizeof(std::uint32_t)) - pitch;
  ReduceBlock part = block;
  part.count &= -kGroupRows;
  while (part.count > 0 && !can_read(rows, part.count * pitch + overhang, block.end)) {
    part.count -= kGroupRows;
  }
  groups.sweep(parameters, part, to, groups.row_bytes);
  std::byte copies[kGroupRows * kLongestTransposedRow * kVectorBytes];
  std::byte written[kGroupRows * sizeof(std::uint64_t)];
  for (std::int64_t row = part.count; row < block.count; row += kGroupRows) {
    const std::int64_t count = block.count - row < kGroupRows ? block.count - row : kGroupRows;
    part.count = kGroupRows;
    part.data = rows + row * pitch;
    if (!can_read(rows, (row + kGroupRows) * pitch + overhang, block.end)) {
      for (std::int64_t i = 0; i < count; ++i) {
        __builtin_memcpy(copies + i * length, rows + (row + i) * pitch, length);
      }
      part.data = copies;
      part.pitch = block.length;
    }
    groups.sweep(parameters, part, written, groups.row_bytes);
    __builtin_memcpy(to + row * groups.row_bytes, written, count * groups.row_bytes);
  }
}

template <class A>
void reduce_transposed_rows(const ReduceParameters& parameters, const ReduceBlock& block,
                            void* totals) {
  using Total = typename A::Total;
  constexpr std::int64_t kTotalBytes = kWordTotals<A> * sizeof(Total);
  sweep_any_rows(parameters, block, static_cast<std::byte*>(totals),
                 {sweep_groups<A>, sizeof(typename A::Element),
                  block.result_bytes > 0 ? block.result_bytes : kTotalBytes});
  if constexpr (kWordTotals<A> > 1) {
    combine_lanes_of_rows<A>(static_cast<Total*>(totals), block.count, kWordTotals<A>);
  }
}

}  // namespace weft::cpu::WEFT_ISA::reduction
