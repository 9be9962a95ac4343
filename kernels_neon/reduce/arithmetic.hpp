// The algebras that add and multiply floats and 32-bit integers.
#pragma once

#include "kernels_neon/reduce/algebra.hpp"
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

// Sums unsigned terms exactly, with no shuffle. Each two neighbouring lanes are summed as one
// number that wraps, and the odd one also alone; the even one's sum is the difference.
template <class Element, class Lane, class Total>
struct WideningSum : Types<Element, Lane, Total> {
  using Lanes = Register<Lane>;
  using Totals = Register<Total>;
  using Pairs = Register<UnsignedOfSize<2 * sizeof(Lane)>>;
  static constexpr int kBits = 8 * sizeof(Lane);

  struct State {
    Pairs both;
    Pairs odd;
  };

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
  WEFT_INLINE static Totals combine(Totals a, Totals b) { return a + b; }
};

struct IntegerMean : WideningSum<std::uint32_t, std::uint32_t, std::uint64_t> {
  explicit IntegerMean(const ReduceParameters& parameters) : recipe(parameters.recipe) {}

  WEFT_INLINE Lanes term(Elements bits) const { return bits ^ recipe.flip; }

  // A quotient has 32 bits, so the whole number nearest to its float64 is right, or one too high.
  void finish(const std::uint64_t* totals, std::int64_t count, void* results) const {
    using Signed = Register<std::int64_t>;
    const double reciprocal = 1 / static_cast<double>(recipe.divisor);
    for_each_vector<kLanesOf<Signed>>(count, [&](std::int64_t at, auto lanes) {
      const auto sum = bit_cast<Signed>(load<Totals>(totals + at) - recipe.bias);
      const Signed magnitude = sum < 0 ? -sum : sum;
      Signed mean = convert<std::int64_t>(convert<double>(magnitude) * reciprocal + 0.5);
      mean = mean * recipe.divisor > magnitude ? mean - 1 : mean;
      store_first(static_cast<std::int32_t*>(results) + at,
                  convert<std::int32_t>(sum < 0 ? -mean : mean), lanes);
    });
  }

  reduce::Coefficients recipe;
};

}  // namespace weft::cpu::WEFT_ISA::reduction
