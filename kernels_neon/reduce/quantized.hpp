// The algebras that sum 8-bit codes, or their squares.
#pragma once

#include "kernels_neon/reduce/arithmetic.hpp"
#include "kernels_neon/simd/narrowing.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

template <class Lane, class Total>
struct RequantizedSum : WideningSum<std::uint8_t, Lane, Total> {
  explicit RequantizedSum(const ReduceParameters& parameters) : recipe(parameters.recipe) {}

  void finish(const Total* totals, std::int64_t count, void* results) const {
    using Sums = Vector<std::make_signed_t<Total>, kFloatLanes>;
    const auto bias = static_cast<Total>(recipe.bias);
    const auto lowest = static_cast<std::int16_t>(-recipe.output_zero);
    const Floats highest = floats(static_cast<float>(lowest + 255));
    const Floats factor = floats(recipe.factor);
    const auto flips = splat<Register<std::uint8_t>>(flip);
    for (std::int64_t at = 0; at < count; at += kVectorBytes) {
      Floats steps[4];
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        const auto sum = load<Vector<Total, kFloatLanes>>(totals + at + i * kFloatLanes) - bias;
        steps[i] = at_most(convert<float>(bit_cast<Sums>(sum)) * factor, highest);
      }
      store_first(static_cast<std::uint8_t*>(results) + at,
                  rounded_bytes_above(steps, lowest) ^ flips,
                  count - at < kVectorBytes ? count - at : kVectorBytes);
    }
  }

  reduce::Coefficients recipe;
  std::uint8_t flip = recipe.flip;
};

template <class Total>
struct ByteSum : RequantizedSum<std::uint8_t, Total> {
  using Bytes = Register<std::uint8_t>;
  using Streamed = ByteSum<std::uint32_t>;
  using RequantizedSum<std::uint8_t, Total>::RequantizedSum;

  WEFT_INLINE Bytes term(Bytes codes) const { return codes ^ this->flip; }
  WEFT_INLINE static auto add_neighbours(Register<std::uint16_t> sums, Bytes term) {
    return add_pairs(sums, term);
  }
};

struct ByteSquares : RequantizedSum<std::uint16_t, std::uint64_t> {
  using RequantizedSum::RequantizedSum;

  WEFT_INLINE Lanes term(Elements codes) const {
    return (zero_extend(codes) ^ flip) - static_cast<std::uint16_t>(recipe.input_zero);
  }
  WEFT_INLINE static State first(Lanes term) { return WideningSum::first(term * term); }
  WEFT_INLINE static State add(State state, Lanes term, Counts position) {
    return WideningSum::add(state, term * term, position);
  }
  WEFT_INLINE static auto add_neighbours(Register<std::uint32_t> sums, Lanes term) {
    return add_squared_pairs(sums, term);
  }
};

// One of those sums along rows, where a lane of twice the width takes two neighbouring terms.
template <class A>
struct AlongRows : A {
  using A::A;
  using State = typename A::Pairs;
  using Lanes = typename A::Lanes;
  static constexpr int kPieces = kFloatLanes / kLanesOf<typename A::Totals>;

  WEFT_INLINE static State start() { return State{}; }
  WEFT_INLINE static State first(Lanes term) { return A::add_neighbours(State{}, term); }
  WEFT_INLINE static State add(State sums, Lanes term, Lanes /*position*/) {
    return A::add_neighbours(sums, term);
  }
  template <int Piece>
  WEFT_INLINE static auto totals(State sums, typename A::Indices /*indices*/) {
    if constexpr (sizeof(LaneOf<State>) == 2) {
      return interleaved_piece<typename A::Total, Piece>(pair_sums(sums));
    } else {
      return interleaved_piece<typename A::Total, Piece>(sums);
    }
  }
};

}  // namespace weft::cpu::WEFT_ISA::reduction
