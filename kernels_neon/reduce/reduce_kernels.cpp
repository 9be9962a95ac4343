#include "kernels_neon/reduce/reduce_kernels.hpp"

#include "kernels_neon/reduce/arithmetic.hpp"
#include "kernels_neon/reduce/extremes.hpp"
#include "kernels_neon/reduce/sweeps.hpp"

namespace weft::cpu::WEFT_ISA::reduction {
namespace {

using reduce::Algebra;
using reduce::Recipe;

template <class Order>
Reducer picking(const Recipe& recipe) {
  if (recipe.algebra == Algebra::EXTREME) return reducer_of<Extreme<Order>>();
  if constexpr (sizeof(typename Order::Element) < 4) {
    if (!recipe.wide) return reducer_of<Position<Order, std::uint32_t>>();
  }
  return reducer_of<Position<Order, std::uint64_t>>();
}

template <class Element, class Order>
Reducer for_floats(const Recipe& recipe) {
  switch (recipe.algebra) {
    case Algebra::SUM: return reducer_of<FloatArithmetic<Element, Plus, false>>();
    case Algebra::SQUARES: return reducer_of<FloatArithmetic<Element, Plus, true>>();
    case Algebra::PRODUCT:
      return recipe.wide ? reducer_of<LongProduct>()
                         : reducer_of<FloatArithmetic<Element, Times, false>>();
    default: return picking<Order>(recipe);
  }
}

Reducer for_integers(const Recipe& recipe) {
  switch (recipe.algebra) {
    case Algebra::SUM:
      return recipe.wide ? reducer_of<IntegerMean>()
                         : reducer_of<WrappingArithmetic<Plus, false>>();
    case Algebra::SQUARES: return reducer_of<WrappingArithmetic<Plus, true>>();
    case Algebra::PRODUCT: return reducer_of<WrappingArithmetic<Times, false>>();
    default: return picking<IntegerOrder<std::uint32_t>>(recipe);
  }
}

Reducer for_bytes(const Recipe& recipe) {
  switch (recipe.algebra) {
    case Algebra::SUM:
      return recipe.wide ? reducer_of<ByteSum<std::uint64_t>>()
                         : reducer_of<ByteSum<std::uint32_t>>();
    case Algebra::SQUARES: return reducer_of<ByteSquares>();
    case Algebra::PRODUCT: return reducer_of<ByteProduct>();
    default: return picking<IntegerOrder<std::uint8_t>>(recipe);
  }
}

Reducer reducer_for(const Recipe& recipe) {
  switch (recipe.input) {
    case DataType::F32:
      return recipe.flip != 0 ? picking<FloatOrder<true>>(recipe)
                              : for_floats<float, FloatOrder<false>>(recipe);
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
