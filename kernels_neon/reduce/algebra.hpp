// What the loops of rows.hpp and columns.hpp know of a reduction.
//
// An algebra is made from the `ReduceParameters`, and gives:
//   term(elements)             `kStep` elements as lanes; `identity()` stands in for a missing one
//   start(), first(term)       what each lane keeps while it takes terms: of none, and of one
//   add(state, term, position) and of one more, which is that many after the first
//   totals<Piece>(state, ...)  lanes `Piece`, `Piece + kPieces` and so on of a state, widened
//   combine(a, b)              two totals as one
//   later(totals, by)          the totals that the same terms give at a higher index
//   finish(totals, count, results)
//   Streamed                   if any, an algebra with the same terms and states
#pragma once

#include "kernels_neon/reduce/reduce_kernels.hpp"
#include "kernels_neon/simd/accumulate.hpp"
#include "kernels_neon/simd/prefetch.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

template <class ElementType, class LaneType, class TotalType>
struct Types {
  using Element = ElementType;  // Its bits, as an unsigned number.
  using Total = TotalType;
  using Lanes = Register<LaneType>;
  using Counts = Register<UnsignedOfSize<sizeof(LaneType)>>;
  using Totals = Register<Total>;
  static constexpr int kStep = kLanesOf<Lanes>;
  static constexpr int kPieces = kStep / kLanesOf<Totals>;
  using Elements = Vector<Element, kStep>;
  static constexpr bool kOrdered = false;  // Whether a lane must take its terms in order.

  // The index of a lane's term is `(position << shift) + offsets[lane]`.
  struct Indices {
    int shift;
    Counts offsets;
  };

  WEFT_INLINE static Totals later(Totals totals, std::int64_t /*by*/) { return totals; }
};

// An algebra whose lanes simply combine their terms by `Operation`.
template <class Element, class Lane, class Operation>
struct Fold : Types<Element, Lane, Lane> {
  using State = Register<Lane>;

  WEFT_INLINE static State identity() { return splat<State>(Operation::kIdentity); }
  WEFT_INLINE static State start() { return identity(); }
  WEFT_INLINE static State first(State term) { return term; }
  WEFT_INLINE static State add(State state, State term, typename Fold::Counts /*position*/) {
    return combine(state, term);
  }
  template <int Piece>
  WEFT_INLINE static State totals(State state, typename Fold::Indices /*indices*/) {
    return state;
  }
  WEFT_INLINE static State combine(State a, State b) { return Operation::combine(a, b); }
};

template <class A>
WEFT_INLINE auto term_at(const A& algebra, const typename A::Element* elements) {
  return algebra.term(held(load<typename A::Elements>(elements)));
}

template <class Element>
WEFT_INLINE bool can_read(const Element* first, std::int64_t count, const InputEnd& end) {
  return reinterpret_cast<std::uintptr_t>(first) + count * sizeof *first <=
         end.last_load + kLoadReach;
}

// Where to load a whole vector that starts at `element`.
template <class Element>
WEFT_INLINE const Element* loadable(const Element* element, const InputEnd& end) {
  const auto address = reinterpret_cast<std::uintptr_t>(element);
  if (__builtin_expect_with_probability(address <= end.last_load, 1, 1.0)) return element;
  return reinterpret_cast<const Element*>(end.copy + (address - end.last_load));
}

}  // namespace weft::cpu::WEFT_ISA::reduction
