// The algebras that pick an element, or its index; arithmetic.hpp says what an algebra gives.
//
// Both are written over an order, which turns flipped elements into lanes that compare as the
// elements should, with NaN on top:
//   encode(bits), decode(lanes)
//   kIdentity, combine(a, b)   the least value, and the greater of two
//   canonical(lanes)           as `beats` and `key` need them
//   beats(a, b)                whether `a` is strictly greater; one NaN does not beat another
//   key(lanes)                 unsigned lanes in the same order
#pragma once

#include "kernels_neon/reduce/arithmetic.hpp"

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

template <class Bits>
WEFT_INLINE Bits one_nan_key(Bits key, LaneOf<Bits> infinity) {
  const auto nan = splat<Bits>(2 * infinity + 1);
  return key < nan ? key : nan;
}

template <class Unsigned>
struct IntegerOrder {
  using Element = Unsigned;
  using Lane = Unsigned;
  using Lanes = Register<Lane>;
  static constexpr Lane kIdentity = 0;

  WEFT_INLINE static Lanes encode(Lanes bits) { return bits; }
  WEFT_INLINE static Lanes decode(Lanes lanes) { return lanes; }
  WEFT_INLINE static Lanes combine(Lanes a, Lanes b) { return a > b ? a : b; }
  WEFT_INLINE static Lanes canonical(Lanes lanes) { return lanes; }
  WEFT_INLINE static auto beats(Lanes a, Lanes b) { return a > b; }
  WEFT_INLINE static Lanes key(Lanes lanes) { return lanes; }
};

struct HalfOrder : IntegerOrder<std::uint16_t> {
  static constexpr Lane kInfinity = 0x7c00;

  WEFT_INLINE static Lanes encode(Lanes bits) { return float_key(bits, kInfinity); }
  WEFT_INLINE static Lanes decode(Lanes keys) {
    return keys < kInfinity ? (kInfinity - keys) | 0x8000 : canonical(keys) - kInfinity;
  }
  WEFT_INLINE static Lanes canonical(Lanes keys) { return one_nan_key(keys, kInfinity); }
};

struct FloatOrder {
  using Element = std::uint32_t;
  using Lane = float;
  using Bits = Register<Element>;
  static constexpr Lane kIdentity = -__builtin_inff();
  static constexpr Element kInfinity = 0x7f800000;

  WEFT_INLINE static Floats encode(Bits bits) { return bit_cast<Floats>(bits); }
  WEFT_INLINE static Bits decode(Floats lanes) { return bit_cast<Bits>(lanes); }
  WEFT_INLINE static Floats combine(Floats a, Floats b) { return maximum(a, b); }
  WEFT_INLINE static Floats canonical(Floats lanes) { return lanes; }
  WEFT_INLINE static auto beats(Floats a, Floats b) {
    return (b == b) & ~(a <= b);  // NOLINT(misc-redundant-expression): false for NaN.
  }
  WEFT_INLINE static Bits key(Floats lanes) {
    return one_nan_key(float_key(decode(lanes), kInfinity), kInfinity);
  }
};

template <class Order>
struct Extreme : Fold<typename Order::Element, typename Order::Lane, typename Order::Lane, Order> {
  using Element = typename Order::Element;
  using Lanes = Register<typename Order::Lane>;

  explicit Extreme(const ReduceParameters& parameters) : flip(parameters.recipe.flip) {}

  WEFT_INLINE Lanes term(const Element* elements) const {
    return Order::encode(load<Register<Element>>(elements) ^ flip);
  }
  void finish(const typename Order::Lane* totals, std::int64_t count, void* results) const {
    for_each_vector<Extreme::kStep>(count, [&, flip = flip](std::int64_t at, auto lanes) {
      const auto bits = Order::decode(load<Lanes>(totals + at)) ^ flip;
      store_first(static_cast<Element*>(results) + at, bits, lanes);
    });
  }

  Element flip;
};

template <class Order, class Total>
struct Position : Types<typename Order::Element, typename Order::Lane, Total> {
  using Element = typename Order::Element;
  using Lanes = Register<typename Order::Lane>;
  using Totals = Register<Total>;
  static constexpr int kIndexBits = sizeof(Total) == 8 ? 32 : 32 - 8 * sizeof(Element);
  static constexpr Total kIndexMask = (Total{1} << kIndexBits) - 1;

  struct State {
    Lanes best;
    Register<Element> position;
  };

  explicit Position(const ReduceParameters& parameters)
      : extreme(parameters), index_type(parameters.recipe.output) {}

  WEFT_INLINE Lanes term(const Element* elements) const {
    return Order::canonical(extreme.term(elements));
  }
  WEFT_INLINE static Lanes identity() { return Extreme<Order>::identity(); }
  WEFT_INLINE static State start() { return {identity(), Register<Element>{}}; }
  WEFT_INLINE static State add(State state, Lanes term, std::int64_t position) {
    const auto beats = Order::beats(term, state.best);
    return {beats ? term : state.best, beats ? splat<Register<Element>>(position) : state.position};
  }
  template <int Piece>
  WEFT_INLINE static Totals totals(State state, int index_shift) {
    const Totals key = widened_piece<Total, Piece>(Order::key(state.best));
    const Totals index = widened_piece<Total, Piece>(state.position) << index_shift;
    return (key << kIndexBits) | (index ^ kIndexMask);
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
      const auto low = from_lanes<Register<Index>>([&](int lane) { return totals[at + lane]; });
      store_first(static_cast<Index*>(results) + at, ~low & static_cast<Index>(kIndexMask), lanes);
    });
  }

  Extreme<Order> extreme;
  DataType index_type;
};

}  // namespace weft::cpu::WEFT_ISA::reduction
