// The algebras that add and multiply floats and 32-bit integers.
#pragma once

#include "kernels_neon/reduce/algebra.hpp"
#include "kernels_neon/simd/narrowing.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

struct Plus {
  static constexpr int kIdentity = 0;
  template <class V>
  WEFT_INLINE static V combine(V a, V b) {
    return a + b;
  }
};

struct Times {
  static constexpr int kIdentity = 1;
  template <class V>
  WEFT_INLINE static V combine(V a, V b) {
    return a * b;
  }
};

template <class Float, class Operation>
struct FloatArithmetic : Fold<UnsignedOfSize<sizeof(Float)>, float, Operation> {
  explicit FloatArithmetic(const ReduceParameters& parameters)
      : divisor(static_cast<float>(parameters.recipe.divisor)) {}

  WEFT_INLINE static Floats term(HalfBits bits) { return from_half(bits); }
  WEFT_INLINE static Floats term(Register<std::uint32_t> bits) { return bit_cast<Floats>(bits); }
  void finish(const float* totals, std::int64_t count, void* results) const {
    for_each_vector(count, [&, divisor = divisor](std::int64_t at, auto lanes) {
      auto total = load<Floats>(totals + at);
      if (divisor != 1) total /= divisor;
      store_floats(static_cast<Float*>(results) + at, total, lanes);
    });
  }

  float divisor;
};

// On Zen the conversion from float16 keeps the adders busy, so the multipliers do the adding.
struct HalfSum : FloatArithmetic<Half, Plus> {
  using FloatArithmetic::FloatArithmetic;

  WEFT_INLINE static Floats add(Floats sum, Floats term, Counts /*position*/) {
    return fma(term, held(floats(1)), sum);
  }
};

// The same a whole register at a time, as two sums that do not wait for each other.
struct DoubledHalfSum : Types<std::uint16_t, std::uint16_t, float> {
  struct State {
    Floats low;
    Floats high;
  };

  explicit DoubledHalfSum(const ReduceParameters& parameters) : sum(parameters) {}

  WEFT_INLINE static Lanes term(Elements bits) { return bits; }
  WEFT_INLINE static Lanes identity() { return Lanes{}; }
  WEFT_INLINE static State start() { return {Floats{}, Floats{}}; }
  WEFT_INLINE static State first(State terms) { return terms; }
  WEFT_INLINE static State first(Lanes term) {
    return {from_half(part_of<HalfBits, 0>(term)), from_half(part_of<HalfBits, 1>(term))};
  }
  WEFT_INLINE static State add(State sums, auto term, Counts /*position*/) {
    const State terms = first(term);
    const HalfSum::Counts anywhere{};
    return {HalfSum::add(sums.low, terms.low, anywhere),
            HalfSum::add(sums.high, terms.high, anywhere)};
  }
  template <int Piece>
  WEFT_INLINE static Floats totals(State sums, Indices /*indices*/) {
    return alternate_lanes<Piece>(sums.low, sums.high);
  }
  WEFT_INLINE static Floats combine(Floats a, Floats b) { return a + b; }
  void finish(const float* totals, std::int64_t count, void* results) const {
    sum.finish(totals, count, results);
  }

  HalfSum sum;
};

// x86 converts each half twice as fast straight from memory.
WEFT_INLINE auto term_at(const DoubledHalfSum& algebra, const std::uint16_t* elements) {
  return DoubledHalfSum::State{term_at(algebra.sum, elements),
                               term_at(algebra.sum, elements + kFloatLanes)};
}

template <class Float>
struct FloatSquares : FloatArithmetic<Float, Plus> {
  using FloatArithmetic<Float, Plus>::FloatArithmetic;

  WEFT_INLINE static Floats first(Floats term) { return term * term; }
  WEFT_INLINE static Floats add(Floats sum, Floats term, Register<std::uint32_t> /*position*/) {
    return fma(term, term, sum);
  }
};

struct LongProduct : Fold<std::uint32_t, double, Times> {
  explicit LongProduct(const ReduceParameters& /*parameters*/) {}

  WEFT_INLINE static Lanes term(Elements bits) {
    const auto factors = bit_cast<Vector<float, kStep>>(bits);
    return from_lanes<Lanes>([&](int lane) { return factors[lane]; });
  }
  static void finish(const double* totals, std::int64_t count, void* results) {
    for (std::int64_t i = 0; i < count; ++i)
      static_cast<float*>(results)[i] = static_cast<float>(totals[i]);
  }
};

template <class Operation, bool Squares>
struct WrappingArithmetic : Fold<std::uint32_t, std::uint32_t, Operation> {
  explicit WrappingArithmetic(const ReduceParameters& /*parameters*/) {}

  WEFT_INLINE static auto term(Register<std::uint32_t> x) { return Squares ? x * x : x; }
  static void finish(const std::uint32_t* totals, std::int64_t count, void* results) {
    __builtin_memcpy(results, totals, count * sizeof *totals);
  }
};

template <int LaneBytes>
struct PairSums {
  Register<UnsignedOfSize<2 * LaneBytes>> both;
  Register<UnsignedOfSize<2 * LaneBytes>> odd;
};

// Sums unsigned terms exactly, with no shuffle. Each two neighbouring lanes are summed as one
// number that wraps, and the odd one also alone; the even one's sum is the difference.
template <class Element, class Lane, class Total>
struct WideningSum : Types<Element, Lane, Total> {
  using Lanes = Register<Lane>;
  using Totals = Register<Total>;
  using Pairs = Register<UnsignedOfSize<2 * sizeof(Lane)>>;
  static constexpr int kBits = 8 * sizeof(Lane);
  using State = PairSums<sizeof(Lane)>;

  WEFT_INLINE static Lanes identity() { return Lanes{}; }
  WEFT_INLINE static State start() { return {Pairs{}, Pairs{}}; }
  WEFT_INLINE static State first(Lanes term) { return add(start(), term, Lanes{}); }
  WEFT_INLINE static State add(State state, Lanes term, Lanes /*position*/) {
    const auto pairs = bit_cast<Pairs>(term);
    return {state.both + pairs, state.odd + (pairs >> kBits)};
  }
  template <int Piece>
  WEFT_INLINE static Totals totals(State state, typename WideningSum::Indices /*indices*/) {
    const Pairs sums = Piece % 2 == 0 ? state.both - (state.odd << kBits) : state.odd;
    return interleaved_piece<Total, Piece / 2>(sums);
  }
  // Of totals, or of any other sums.
  WEFT_INLINE static auto combine(auto a, auto b) { return a + b; }
};

struct IntegerMean : WideningSum<std::uint32_t, std::uint32_t, std::uint64_t> {
  explicit IntegerMean(const ReduceParameters& parameters) : recipe(parameters.recipe) {}

  WEFT_INLINE Lanes term(Elements bits) const { return bits ^ recipe.flip; }

  // A quotient has 32 bits, so the whole number nearest to its float64 is right, or one too far
  // from zero. Then the remainder, which also has 32 bits, and the sum differ in sign.
  void finish(const std::uint64_t* totals, std::int64_t count, void* results) const {
    const auto bias = static_cast<std::uint64_t>(recipe.bias);
    const auto divisor = static_cast<std::uint32_t>(recipe.divisor);
    const double reciprocal = 1.0 / divisor;
    const auto nearest = [&](Totals total) __attribute__((always_inline)) {
      const auto sum =
          in_units<32>(total >> 32) + in_units<0>(total & 0xffffffff) - static_cast<double>(bias);
      return bit_cast<Lanes>(sum * reciprocal + 0x1.8p52);  // In the lowest bits.
    };
    for_each_vector(count, [&](std::int64_t at, auto lanes) {
      const auto front = load<Totals>(totals + at);
      const auto back = load<Totals>(totals + at + kLanesOf<Totals>);
      const auto sums = std::pair{bit_cast<Lanes>(front - bias), bit_cast<Lanes>(back - bias)};
      const Lanes mean = alternate_lanes<0>(nearest(front), nearest(back));
      const auto rest =
          bit_cast<Ints>(alternate_lanes<0>(sums.first, sums.second) - mean * divisor);
      const auto sign = bit_cast<Ints>(alternate_lanes<1>(sums.first, sums.second));
      store_first(static_cast<std::int32_t*>(results) + at,
                  bit_cast<Ints>(mean) + (sign < 0 ? -(rest > 0) : rest < 0), lanes);
    });
  }

  // Numbers below 2^52, times 2^`Power`. AVX2 has no instruction that converts them.
  template <int Power>
  WEFT_INLINE static Register<double> in_units(Totals numbers) {
    constexpr double kBase = 0x1p52 * (std::uint64_t{1} << Power);
    return bit_cast<Register<double>>(numbers | bit_cast<std::uint64_t>(kBase)) - kBase;
  }

  reduce::Coefficients recipe;
};

}  // namespace weft::cpu::WEFT_ISA::reduction
