// The loop over many short rows; once for every algebra `A` that suits it.
//
// The rows are transposed in words of four bytes as they are loaded, so that each keeps one word of
// a state to itself. Little or nothing is then left to combine across lanes.
#pragma once

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/reduce/columns.hpp"
#include "kernels_neon/reduce/rows.hpp"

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

// Vector `i` gets word `i` of each row of a group.
template <class Element>
WEFT_INLINE void load_transposed(const Element* first, std::int64_t pitch,
                                 Words (&words)[kPartWords]) {
#pragma GCC unroll 4
  for (int i = 0; i < kPartWords; ++i) words[i] = load_parts(first + i * pitch, kPartWords * pitch);
  zip_rounds<kPartWords, kPartWords>(words);
}

// It reads whole parts of each row.
template <class A>
WEFT_INLINE auto state_of_group(const A& algebra, const ReduceBlock& block,
                                const typename A::Element* rows) {
  using Counts = typename A::Counts;
  constexpr int kPartTerms = kPartWords * kWordTerms<A>;
  const auto term = [&](Words words) {
    return algebra.term(bit_cast<typename A::Elements>(words));
  };
  const auto* ahead = rows;  // Goes through a dense group in memory order.
  auto state = A::start();
  Counts position{};
  Words words[kPartWords];
  const auto load_part = [&]() __attribute__((always_inline)) {
    prefetch_after<2>(block.prefetch, [&](int i) { return ahead + 2 * i * A::kStep; });
    load_transposed(rows, block.pitch, words);
    ahead += kPartWords * A::kStep;
    rows += kPartTerms;
  };
  std::int64_t left = block.length;
  for (; left >= kPartTerms; left -= kPartTerms) {
    load_part();
#pragma GCC unroll 4
    for (int i = 0; i < kPartWords; ++i, position += 1) {
      state = A::add(state, term(words[i]), position);
    }
  }
  if (left == 0) return state;
  load_part();
#pragma GCC unroll 4
  for (int i = 0; i < kPartWords - (kWordTerms<A> == 1); ++i, position += 1) {
    if (i * kWordTerms<A> >= left) break;
    auto terms = term(words[i]);
    if constexpr (kWordTerms<A> > 1) {
      const auto rest = static_cast<LaneOf<Counts>>(block.length % kPartTerms - i * kWordTerms<A>);
      terms = kLaneNumbers<Counts> % kWordTerms<A> < rest ? terms : A::identity();
    }
    state = A::add(state, terms, position);
  }
  return state;
}

// The totals that are left of each row.
template <class A>
inline constexpr int kWordTotals = ceil_div(sizeof(std::uint32_t), sizeof(typename A::Total));

// It reads whole groups.
template <class A>
[[gnu::noinline]] void sweep_groups(const ReduceParameters& parameters, const ReduceBlock& given,
                                    typename A::Total* to) {
  const A algebra(parameters);
  const ReduceBlock block = given;
  const auto* rows = static_cast<const typename A::Element*>(block.data);
  for (std::int64_t left = block.count; left > 0; left -= kGroupRows) {
    const auto state = state_of_group(algebra, block, rows);
    if constexpr (kWordTerms<A> == 1) {
      store_totals<A>(state, block, to);
    } else {
      const auto offsets = kLaneNumbers<typename A::Counts> % kWordTerms<A>;
      store(to, A::later(row_totals<A>(state, offsets, kWordTerms<A>), block.first));
    }
    rows += kGroupRows * block.pitch;
    to += kGroupRows * kWordTotals<A>;
  }
}

// Groups that reach past the input are copied first.
template <class A>
void reduce_transposed_rows(const ReduceParameters& parameters, const ReduceBlock& block,
                            void* totals) {
  using Element = typename A::Element;
  auto* const to = static_cast<typename A::Total*>(totals);
  const auto* const rows = static_cast<const Element*>(block.data);
  const std::int64_t overhang = round_up(block.length, kPartWords * kWordTerms<A>) - block.pitch;
  ReduceBlock part = block;
  part.count = round_up(block.count, kGroupRows);
  while (part.count > 0 && !can_read(rows, part.count * block.pitch + overhang, block.end)) {
    part.count -= kGroupRows;
  }
  sweep_groups<A>(parameters, part, to);
  Element group[kGroupRows * kLongestTransposedRow * A::kStep];
  for (std::int64_t row = part.count; row < block.count; row += kGroupRows) {
    for (std::int64_t i = 0; i < kGroupRows && row + i < block.count; ++i) {
      __builtin_memcpy(group + i * block.length, rows + (row + i) * block.pitch,
                       block.length * sizeof(Element));
    }
    part = {.data = group, .pitch = block.length, .length = block.length, .first = block.first};
    sweep_groups<A>(parameters, part, to + row * kWordTotals<A>);
  }
  if constexpr (kWordTotals<A> > 1) combine_lanes_of_rows<A>(to, block.count, kWordTotals<A>);
}

}  // namespace weft::cpu::WEFT_ISA::reduction
