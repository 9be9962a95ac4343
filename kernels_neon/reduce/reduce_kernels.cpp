#include "kernels_neon/reduce/reduce_kernels.hpp"

#include "kernels_neon/reduce/arithmetic.hpp"
#include "kernels_neon/reduce/byte_product.hpp"
#include "kernels_neon/reduce/columns.hpp"
#include "kernels_neon/reduce/extremes.hpp"
#include "kernels_neon/reduce/quantized.hpp"
#include "kernels_neon/reduce/rows.hpp"
#include "kernels_neon/reduce/transposed_rows.hpp"

namespace weft::cpu::WEFT_ISA::reduction {
namespace {

using reduce::Algebra;
using reduce::Recipe;

template <class A>
void merge(const ReduceMerge& given, void* totals) {
  using Total = typename A::Total;
  using Totals = typename A::Totals;
  const ReduceMerge block = given;
  for (std::int64_t matrix = 0; matrix < block.count; ++matrix) {
    const Total* from = static_cast<const Total*>(block.totals) + matrix * block.pitch;
    Total* to = static_cast<Total*>(totals) + matrix * block.width;
    for (std::int64_t at = 0; at < block.width; at += kLanesOf<Totals>) {
      auto sum = load<Totals>(from + at);
      for (std::int64_t row = 1; row < block.length; ++row) {
        const auto next = load<Totals>(from + at + row * block.stride);
        sum = A::combine(sum, A::later(next, row * block.index_stride));
      }
      store(to + at, sum);
    }
  }
}

template <class A>
void finish(const ReduceParameters& parameters, const void* totals, std::int64_t count,
            void* results) {
  A(parameters).finish(static_cast<const typename A::Total*>(totals), count, results);
}

template <class A>
constexpr Reducer::Sweep transposed_rows_of() {
  if constexpr (kTransposable<A>) return reduce_transposed_rows<A>;
  return nullptr;
}

template <class A>
constexpr bool kExact = std::is_integral_v<typename A::Total>;

// A lane counts positions in its own width, and has its sums in twice that.
template <class A>
constexpr int depth_of() {
  if (kExact<A>) return A::kStep == kVectorBytes ? 256 : 1 << 15;
  return sizeof(typename A::Element) == 4 ? kBlockDepth : 2 * kBlockDepth;
}

// `Rows` is the algebra along rows.
template <class A, class Rows = A>
Reducer reducer_of(Reducer::Sweep rows = reduce_rows<Rows>,
                   int longest_row = kBlockDepth * A::kStep) {
  return {.step = A::kStep,
          .element_bytes = sizeof(typename A::Element),
          .state_bytes = sizeof(typename A::State) / A::kStep,
          .total_bytes = sizeof(typename A::Total),
          .longest_row = longest_row,
          .depth = depth_of<A>(),
          .exact = kExact<A>,
          .streams = kStreams<A>,
          .streams_apart = kStreamsApart<A>,
          .ordered = A::kOrdered,
          .rows = rows,
          .transposed_rows = transposed_rows_of<Rows>(),
          .transposing_finishes = kWordTerms<Rows> == 1,
          .columns = reduce_columns<A>,
          .merge = merge<A>,
          .finish = finish<A>};
}

// An index gets the narrowest total that holds it beside its key.
template <class Order>
Reducer picking(const Recipe& recipe) {
  if (recipe.algebra == Algebra::EXTREME) return reducer_of<Extreme<Order>>();
  if constexpr (sizeof(typename Order::Element) < 2) {
    if (recipe.terms + reduce::kIndexSlack <= 256) {
      return reducer_of<Position<Order, std::uint16_t>>();
    }
  }
  if constexpr (sizeof(typename Order::Element) < 4) {
    if (!recipe.wide) return reducer_of<Position<Order, std::uint32_t>>();
  }
  return reducer_of<Position<Order, std::uint64_t>>();
}

template <class Float>
Reducer summing_floats() {
  if constexpr (std::is_same_v<Float, Half>) {
    return reducer_of<DoubledHalfSum, HalfSum>(reduce_rows_by_length<HalfSum, DoubledHalfSum>);
  } else {
    return reducer_of<FloatArithmetic<Float, Plus>>();
  }
}

template <class Float, template <bool> class Order>
Reducer for_floats(const Recipe& recipe) {
  switch (recipe.algebra) {
    case Algebra::SUM: return summing_floats<Float>();
    case Algebra::SQUARES: return reducer_of<FloatSquares<Float>>();
    case Algebra::PRODUCT:
      return recipe.wide ? reducer_of<LongProduct>() : reducer_of<FloatArithmetic<Float, Times>>();
    default: return recipe.flip != 0 ? picking<Order<true>>(recipe) : picking<Order<false>>(recipe);
  }
}

Reducer for_integers(const Recipe& recipe) {
  switch (recipe.algebra) {
    case Algebra::SUM:
      return recipe.wide ? reducer_of<IntegerMean>()
                         : reducer_of<WrappingArithmetic<Plus, false>>();
    case Algebra::SQUARES: return reducer_of<WrappingArithmetic<Plus, true>>();
    case Algebra::PRODUCT: return reducer_of<WrappingArithmetic<Times, false>>();
    default: return picking<IntegerOrder<std::int32_t>>(recipe);
  }
}

template <class A>
Reducer summing_bytes() {
  return reducer_of<A, AlongRows<A>>();
}

Reducer for_bytes(const Recipe& recipe) {
  switch (recipe.algebra) {
    case Algebra::SUM:
      return recipe.wide ? summing_bytes<ByteSum<std::uint64_t>>()
                         : summing_bytes<ByteSum<std::uint32_t>>();
    case Algebra::SQUARES: return summing_bytes<ByteSquares>();
    case Algebra::PRODUCT:
      return reducer_of<ByteProduct>(ByteProduct::rows, ByteProduct::kLongestRow);
    default: return picking<IntegerOrder<std::int8_t>>(recipe);
  }
}

Reducer reducer_for(const Recipe& recipe) {
  switch (recipe.input) {
    case DataType::F32: return for_floats<float, FloatOrder>(recipe);
    case DataType::F16: return for_floats<Half, HalfOrder>(recipe);
    case DataType::I32: return for_integers(recipe);
    default: return for_bytes(recipe);
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA::reduction

template <>
weft::cpu::ReduceKernels
weft::cpu::kernels_for<weft::cpu::ReduceKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::reduction::reducer_for};
}
