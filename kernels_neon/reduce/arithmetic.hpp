// The algebras that add and multiply.
//
// An algebra is made from the `ReduceParameters`, and gives the loops of sweeps.hpp:
//   term(elements)             `kStep` elements as lanes; `identity()` stands in for a missing one
//   start(), add(state, ...)   what each lane keeps while it takes terms
//   totals<Piece>(state, ...)  the lanes of a state, widened, in `kPieces` registers
//   combine(a, b)              two totals as one
//   later(totals, by)          the totals that the same terms give at a higher index
//   finish(totals, count, results)
#pragma once

#include "kernels_neon/reduce/reduce_kernels.hpp"
#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

template <class ElementType, class LaneType, class TotalType>
struct Types {
  using Element = ElementType;
  using Total = TotalType;
  using Lanes = Register<LaneType>;
  using Counts = Register<UnsignedOfSize<sizeof(LaneType)>>;
  using Totals = Register<Total>;
  static constexpr int kStep = kLanesOf<Lanes>;
  static constexpr int kPieces = kStep / kLanesOf<Totals>;
};

// An algebra whose lanes simply combine their terms by `Operation`.
template <class Element, class Lane, class Total, class Operation>
struct Fold : Types<Element, Lane, Total> {
  using State = Register<Lane>;

  WEFT_INLINE static State identity() { return splat<State>(Operation::kIdentity); }
  WEFT_INLINE static State start() { return identity(); }
  WEFT_INLINE static State add(State state, State term, typename Fold::Counts /*position*/) {
    return Operation::combine(state, term);
  }
  template <int Piece>
  WEFT_INLINE static Register<Total> totals(State state, int /*index_shift*/) {
    return widened_piece<Total, Piece>(state);
  }
  WEFT_INLINE static Register<Total> combine(Register<Total> a, Register<Total> b) {
    return Operation::combine(a, b);
  }
  template <class Distance>
  WEFT_INLINE static Register<Total> later(Register<Total> totals, Distance /*by*/) {
    return totals;
  }
};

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

struct TimesInLogs {
  static constexpr int kIdentity = 0;
  template <class V>
  WEFT_INLINE static V combine(V a, V b) {
    return reduce::multiply_logs(a, b);
  }
};

template <class Element, class Operation, bool Squares>
struct FloatArithmetic : Fold<Element, float, float, Operation> {
  explicit FloatArithmetic(const ReduceParameters& parameters)
      : divisor(static_cast<float>(parameters.recipe.divisor)) {}

  WEFT_INLINE static Floats term(const Element* elements) {
    const Floats x = load_floats(elements);
    return Squares ? x * x : x;
  }
  void finish(const float* totals, std::int64_t count, void* results) const {
    for_each_vector(count, [&, divisor = divisor](std::int64_t at, auto lanes) {
      auto total = load<Floats>(totals + at);
      if (divisor != 1) total /= divisor;
      store_floats(static_cast<Element*>(results) + at, total, lanes);
    });
  }

  float divisor;
};

struct LongProduct : Fold<float, double, double, Times> {
  explicit LongProduct(const ReduceParameters& /*parameters*/) {}

  WEFT_INLINE static Lanes term(const float* elements) {
    return from_lanes<Lanes>([&](int lane) { return elements[lane]; });
  }
  static void finish(const double* totals, std::int64_t count, void* results) {
    for (std::int64_t i = 0; i < count; ++i)
      static_cast<float*>(results)[i] = static_cast<float>(totals[i]);
  }
};

template <class Operation, bool Squares>
struct WrappingArithmetic : Fold<std::uint32_t, std::uint32_t, std::uint32_t, Operation> {
  explicit WrappingArithmetic(const ReduceParameters& /*parameters*/) {}

  WEFT_INLINE static auto term(const std::uint32_t* elements) {
    const auto x = load<Register<std::uint32_t>>(elements);
    return Squares ? x * x : x;
  }
  static void finish(const std::uint32_t* totals, std::int64_t count, void* results) {
    __builtin_memcpy(results, totals, count * sizeof *totals);
  }
};

// Sums flipped elements in lanes of twice their size.
template <class Element, class Total>
struct WideningSum : Fold<Element, UnsignedOfSize<2 * sizeof(Element)>, Total, Plus> {
  explicit WideningSum(const ReduceParameters& parameters) : recipe(parameters.recipe) {}

  WEFT_INLINE auto term(const Element* elements) const {
    return zero_extend(load<Vector<Element, WideningSum::kStep>>(elements) ^ flip);
  }

  const reduce::Recipe& recipe;
  Element flip = recipe.flip;
};

struct IntegerMean : WideningSum<std::uint32_t, std::uint64_t> {
  using WideningSum::WideningSum;

  void finish(const std::uint64_t* totals, std::int64_t count, void* results) const {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t sum = static_cast<std::int64_t>(totals[i]) - recipe.bias;
      static_cast<std::int32_t*>(results)[i] = static_cast<std::int32_t>(sum / recipe.divisor);
    }
  }
};

// Stores whole numbers of output steps as codes.
WEFT_INLINE void store_steps(const reduce::Coefficients& recipe, Floats steps, std::uint8_t* to,
                             std::int64_t count) {
  const Floats flipped =
      clamp(steps + static_cast<float>(recipe.output_zero), floats(0), floats(255));
  const Ints codes = convert<std::int32_t>(flipped) ^ static_cast<std::int32_t>(recipe.flip);
  store_first(to, convert<std::uint8_t>(codes), count);
}

template <class Total>
void requantize(const reduce::Coefficients recipe, const Total* totals, std::int64_t count,
                void* results) {
  using Signed = std::make_signed_t<Total>;
  for_each_vector(count, [&](std::int64_t at, auto lanes) {
    const auto sum =
        load<Vector<Signed, kFloatLanes>>(totals + at) - static_cast<Signed>(recipe.bias);
    store_steps(recipe, round(convert<float>(sum) * recipe.factor),
                static_cast<std::uint8_t*>(results) + at, lanes);
  });
}

template <class Total>
struct ByteSum : WideningSum<std::uint8_t, Total> {
  using WideningSum<std::uint8_t, Total>::WideningSum;

  void finish(const Total* totals, std::int64_t count, void* results) const {
    requantize(this->recipe, totals, count, results);
  }
};

struct ByteSquares : Fold<std::uint8_t, std::uint32_t, std::uint64_t, Plus> {
  explicit ByteSquares(const ReduceParameters& parameters) : recipe(parameters.recipe) {}

  WEFT_INLINE Lanes term(const std::uint8_t* elements) const {
    const auto codes = bit_cast<Lanes>(widen_bytes(load<Vector<std::uint8_t, kStep>>(elements)));
    const Lanes x = (codes ^ recipe.flip) - recipe.input_zero;
    return x * x;
  }
  void finish(const Total* totals, std::int64_t count, void* results) const {
    requantize(recipe, totals, count, results);
  }

  reduce::Coefficients recipe;
};

struct ByteProduct : Fold<std::uint8_t, std::uint64_t, std::uint64_t, TimesInLogs> {
  explicit ByteProduct(const ReduceParameters& parameters)
      : recipe(parameters.recipe), table(*parameters.logs) {}

  WEFT_INLINE Lanes term(const std::uint8_t* elements) const {
    return from_lanes<Lanes>([&](int lane) { return table.logs[elements[lane]]; });
  }
  void finish(const Total* totals, std::int64_t count, void* results) const {
    for (std::int64_t i = 0; i < count; ++i) {
      const auto steps = static_cast<float>(reduce::steps_of(totals[i], table));
      store_steps(recipe, floats(steps), static_cast<std::uint8_t*>(results) + i, 1);
    }
  }

  const reduce::Recipe& recipe;
  const reduce::LogTable& table;
};

}  // namespace weft::cpu::WEFT_ISA::reduction
