// The algebras that pick the best element of an order, or its index.
#pragma once

#include "kernels_neon/reduce/algebra.hpp"
#include "kernels_neon/reduce/orders.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

template <class Order>
struct Extreme : Fold<typename Order::Element, typename Order::Lane, Order> {
  using Element = typename Order::Element;
  using Lanes = Register<typename Order::Lane>;

  explicit Extreme(const ReduceParameters& parameters) : flip(parameters.recipe.flip) {}

  WEFT_INLINE Lanes term(Register<Element> bits) const { return Order::encode(bits, flip); }
  void finish(const typename Order::Lane* totals, std::int64_t count, void* results) const {
    for_each_vector<Extreme::kStep>(count, [&, flip = flip](std::int64_t at, auto lanes) {
      const auto bits = Order::decode(load<Lanes>(totals + at), flip);
      store_first(static_cast<Element*>(results) + at, bits, lanes);
    });
  }

  Element flip;
};

// For `permute`: the even or the odd lanes of two vectors of `Lanes`, taken in turns.
template <int Lanes, int Odd>
struct Pair {
  static constexpr int of(int lane) { return lane / 2 * 2 + Odd + lane % 2 * Lanes; }
};

template <class Order>
struct Leader {
  Register<typename Order::Lane> best;
  Register<typename Order::Element> position;
};

// A total is a key, followed by an inverted index.
template <class Order, class Total>
struct Position : Types<typename Order::Element, typename Order::Lane, Total> {
  using Element = typename Order::Element;
  using Lanes = Register<typename Order::Lane>;
  using Counts = Register<Element>;
  using Totals = Register<Total>;
  using Numbers = typename Order::Numbers;
  static constexpr bool kOrdered = true;
  static constexpr bool kHasNans = std::is_floating_point_v<typename Order::Lane>;
  static constexpr int kKeyBits = 8 * sizeof(Element);
  static constexpr Total kIndexMask = Total(~Total{0}) >> kKeyBits;

  using State = Leader<Order>;
  using Streamed = Position<Order, std::uint64_t>;

  explicit Position(const ReduceParameters& parameters)
      : extreme(parameters), index_type(parameters.recipe.output) {}

  WEFT_INLINE Lanes term(Register<Element> bits) const { return extreme.term(bits); }
  WEFT_INLINE static Lanes identity() { return Extreme<Order>::identity(); }
  WEFT_INLINE static State start() { return {identity(), Counts{}}; }
  WEFT_INLINE static State first(Lanes term) { return add(start(), term, Counts{}); }
  template <class By = Order>
  WEFT_INLINE static State add(State state, Lanes term, Counts position) {
    state.position = By::challenge(state.best, term) ? position : state.position;
    return state;
  }
  // Two states that took their terms in turns. `By` is the order of those of `b`.
  template <class By = Order>
  WEFT_INLINE static State merge(State a, State b) {
    const Counts earlier = a.position < b.position ? a.position : b.position;
    a.position = By::key(a.best) == By::key(b.best) ? earlier : a.position;
    return add<By>(a, b.best, b.position);
  }
  template <int Piece>
  WEFT_INLINE static Totals totals(State state, typename Position::Indices indices) {
    const auto key = bit_cast<Counts>(Order::key(state.best));
    if constexpr (Position::kPieces == 2 && kKeyBits > 8) {
      const Counts inverted = ~indices.offsets - (state.position << indices.shift);
      return bit_cast<Totals>(permute<Pair<Position::kStep, Piece>>(inverted, key));
    } else {
      const Totals raised = bit_cast<Totals>(key) << (Position::kPieces - 1 - Piece) * kKeyBits;
      const Totals inverted = (kIndexMask - interleaved_piece<Total, Piece>(indices.offsets)) -
                              (interleaved_piece<Total, Piece>(state.position) << indices.shift);
      return (raised & Total(~kIndexMask)) | inverted;
    }
  }
  WEFT_INLINE static Totals combine(Totals a, Totals b) {
    constexpr bool kSigned = std::is_signed_v<LaneOf<decltype(Order::key(Lanes{}))>>;
    using Ranks = Register<std::conditional_t<kSigned, std::make_signed_t<Total>, Total>>;
    const auto a_rank = bit_cast<Ranks>(a);
    const auto b_rank = bit_cast<Ranks>(b);
    return bit_cast<Totals>(a_rank > b_rank ? a_rank : b_rank);
  }
  WEFT_INLINE static Totals later(Totals totals, std::int64_t by) {
    return totals - static_cast<Total>(by);
  }

  void finish(const Total* totals, std::int64_t count, void* results) const {
    if (index_type == DataType::I32) return store_indices<std::uint32_t>(totals, count, results);
    store_indices<std::uint64_t>(totals, count, results);
  }

  // The results of a state of 32-bit lanes that took all its terms, which needs no keys.
  WEFT_INLINE void finish_positions(State state, void* results) const {
    if (index_type == DataType::I32) return store(results, state.position);
    auto* const indices = static_cast<std::uint64_t*>(results);
    store(indices, widened_piece<std::uint64_t, 0>(state.position));
    store(indices + Position::kStep / 2, widened_piece<std::uint64_t, 1>(state.position));
  }

  template <class Index>
  static void store_indices(const Total* totals, std::int64_t count, void* results) {
    for_each_vector<kLanesOf<Register<Index>>>(count, [&](std::int64_t at, auto lanes) {
      Register<Index> low;
      if constexpr (sizeof(Index) > 2 * sizeof(Total)) {
        low = widened_piece<Index, 0>(load<Totals>(totals + at));
      } else {
        low = load_resized<Index>(totals + at);
      }
      store_first(static_cast<Index*>(results) + at, ~low & static_cast<Index>(kIndexMask), lanes);
    });
  }

  Extreme<Order> extreme;
  DataType index_type;
};

}  // namespace weft::cpu::WEFT_ISA::reduction
