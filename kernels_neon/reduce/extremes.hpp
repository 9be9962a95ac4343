// The algebras that pick an element, or its index; arithmetic.hpp says what an algebra gives.
//
// Both are written over an order, in which the element to pick is the best and NaN is better still:
//   encode(bits, flip), decode(lanes, flip)
//   kIdentity, combine(a, b)   the worst value, and the better of two
//   challenge(best, term)      takes `term` where it is strictly better, and says where that is
//   key(lanes)                 unsigned lanes that grow as the lanes get better
#pragma once

#include "kernels_neon/reduce/arithmetic.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

// Floats as unsigned numbers: minus infinity is 0, both zeros are `infinity`, and every NaN lies
// above twice that, the negative ones by wrapping around.
template <class Bits>
WEFT_INLINE Bits float_key(Bits bits, LaneOf<Bits> infinity) {
  using Lane = LaneOf<Bits>;
  constexpr Lane kSign = Lane{1} << (8 * sizeof(Lane) - 1);
  const auto negative = bit_cast<Register<std::make_signed_t<Lane>>>(bits) < 0;
  return negative ? static_cast<Lane>(kSign + infinity) - bits : bits + infinity;
}

// So that one NaN is no better than another.
template <class Bits>
WEFT_INLINE Bits with_one_nan(Bits key, LaneOf<Bits> infinity) {
  const auto nan = splat<Bits>(2 * infinity + 1);
  return key < nan ? key : nan;
}

template <class Unsigned>
struct IntegerOrder {
  using Element = Unsigned;
  using Lane = Unsigned;
  using Lanes = Register<Lane>;
  static constexpr Lane kIdentity = 0;

  WEFT_INLINE static Lanes encode(Lanes bits, Lane flip) { return bits ^ flip; }
  WEFT_INLINE static Lanes decode(Lanes lanes, Lane flip) { return lanes ^ flip; }
  WEFT_INLINE static Lanes combine(Lanes a, Lanes b) { return a > b ? a : b; }
  WEFT_INLINE static auto challenge(Lanes& best, Lanes term) {
    const Lanes before = best;
    best = combine(best, term);
    return best != before;
  }
  WEFT_INLINE static Lanes key(Lanes lanes) { return lanes; }
};

struct HalfOrder : IntegerOrder<std::uint16_t> {
  static constexpr Lane kInfinity = 0x7c00;

  WEFT_INLINE static Lanes encode(Lanes bits, Lane flip) {
    return float_key(bits ^ flip, kInfinity);
  }
  WEFT_INLINE static Lanes decode(Lanes keys, Lane flip) {
    keys = with_one_nan(keys, kInfinity);
    return (keys < kInfinity ? (kInfinity - keys) | 0x8000 : keys - kInfinity) ^ flip;
  }
  WEFT_INLINE static auto challenge(Lanes& best, Lanes term) {
    return IntegerOrder::challenge(best, with_one_nan(term, kInfinity));
  }
};

// The direction is a type here, since float32 has no instruction to spare for `flip`.
template <bool Least>
struct FloatOrder {
  using Element = std::uint32_t;
  using Lane = float;
  using Bits = Register<Element>;
  static constexpr Lane kIdentity = Least ? __builtin_inff() : -__builtin_inff();
  static constexpr Element kInfinity = 0x7f800000;

  WEFT_INLINE static Floats encode(Bits bits, Element /*flip*/) { return bit_cast<Floats>(bits); }
  WEFT_INLINE static Bits decode(Floats lanes, Element /*flip*/) { return bit_cast<Bits>(lanes); }
  WEFT_INLINE static Floats combine(Floats a, Floats b) {
    return Least ? minimum(a, b) : maximum(a, b);
  }
  // NOLINTBEGIN(misc-redundant-expression): false for NaN.
  WEFT_INLINE static Ints challenge(Floats& best, Floats term) {
    const Floats before = best;
    if constexpr (kIsa == Isa::NEON) {  // Its maximum may swap one zero or NaN for another.
      const Ints better = (before == before) & ~(Least ? term >= before : term <= before);
      best = Least ? at_most(before, term) : at_least(before, term);
      return better;
    } else {  // No comparison lies between one `best` and the next; they are slow on x86.
      const Floats number = Least ? at_most(before, term) : at_least(before, term);
      best = term == term ? number : floats(__builtin_nanf(""));
      return bit_cast<Ints>(best) != bit_cast<Ints>(before);
    }
  }
  // NOLINTEND(misc-redundant-expression)
  WEFT_INLINE static Bits key(Floats lanes) {
    return with_one_nan(float_key(bit_cast<Bits>(Least ? -lanes : lanes), kInfinity), kInfinity);
  }
};

template <class Order>
struct Extreme : Fold<typename Order::Element, typename Order::Lane, typename Order::Lane, Order> {
  using Element = typename Order::Element;
  using Lanes = Register<typename Order::Lane>;

  explicit Extreme(const ReduceParameters& parameters) : flip(parameters.recipe.flip) {}

  WEFT_INLINE Lanes term(const Element* elements) const {
    return Order::encode(load<Register<Element>>(elements), flip);
  }
  void finish(const typename Order::Lane* totals, std::int64_t count, void* results) const {
    for_each_vector<Extreme::kStep>(count, [&, flip = flip](std::int64_t at, auto lanes) {
      const auto bits = Order::decode(load<Lanes>(totals + at), flip);
      store_first(static_cast<Element*>(results) + at, bits, lanes);
    });
  }

  Element flip;
};

// For `permute`: half `Piece` of two vectors of `Lanes`, taken in turns.
template <int Lanes, int Piece>
struct Zip {
  static constexpr int of(int lane) { return (Piece * Lanes + lane) / 2 + lane % 2 * Lanes; }
};

template <class Order, class Total>
struct Position : Types<typename Order::Element, typename Order::Lane, Total> {
  using Element = typename Order::Element;
  using Lanes = Register<typename Order::Lane>;
  using Counts = Register<Element>;
  using Totals = Register<Total>;
  static constexpr int kIndexBits = sizeof(Total) == 8 ? 32 : 32 - 8 * sizeof(Element);
  static constexpr Total kIndexMask = (Total{1} << kIndexBits) - 1;

  struct State {
    Lanes best;
    Counts position;
  };

  explicit Position(const ReduceParameters& parameters)
      : extreme(parameters), index_type(parameters.recipe.output) {}

  WEFT_INLINE Lanes term(const Element* elements) const { return extreme.term(elements); }
  WEFT_INLINE static Lanes identity() { return Extreme<Order>::identity(); }
  WEFT_INLINE static State start() { return {identity(), Counts{}}; }
  WEFT_INLINE static State add(State state, Lanes term, Counts position) {
    state.position = Order::challenge(state.best, term) ? position : state.position;
    return state;
  }
  template <int Piece>
  WEFT_INLINE static Totals totals(State state, int index_shift) {
    const Counts key = Order::key(state.best);
    if constexpr (Position::kPieces == 2) {
      const Counts inverted = ~(state.position << index_shift);
      return bit_cast<Totals>(permute<Zip<Position::kStep, Piece>>(inverted, key));
    } else {
      const Totals index = widened_piece<Total, Piece>(state.position) << index_shift;
      return (widened_piece<Total, Piece>(key) << kIndexBits) | (index ^ kIndexMask);
    }
  }
  WEFT_INLINE static Totals combine(Totals a, Totals b) { return a > b ? a : b; }
  template <class Distance>
  WEFT_INLINE static Totals later(Totals totals, Distance by) {
    return totals - by;
  }

  void finish(const Total* totals, std::int64_t count, void* results) const {
    if (index_type == DataType::I32) return store_indices<std::uint32_t>(totals, count, results);
    store_indices<std::uint64_t>(totals, count, results);
  }

  template <class Index>
  static void store_indices(const Total* totals, std::int64_t count, void* results) {
    for_each_vector<kLanesOf<Register<Index>>>(count, [&](std::int64_t at, auto lanes) {
      const auto low = load_resized<Index>(totals + at);
      store_first(static_cast<Index*>(results) + at, ~low & static_cast<Index>(kIndexMask), lanes);
    });
  }

  Extreme<Order> extreme;
  DataType index_type;
};

}  // namespace weft::cpu::WEFT_ISA::reduction
