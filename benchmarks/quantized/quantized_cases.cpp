#include <weft/operators/quantized_pool.hpp>
#include <weft/operators/quantized_softmax.hpp>
#include <weft/operators/reduce.hpp>
#include <weft/operators/resize.hpp>
#include <weft/operators/typed.hpp>

#include "benchmarks/support/case.hpp"

namespace weft::bench {
namespace {

using enum DataType;

const Codes kResult{U8, {0.07F, 100}};

// Images have their channels last, as between convolutions.
TensorInfo as_stored(const TensorInfo& info) {
  return info.rank() == 4 ? info.channels_last() : info;
}

Case of_codes(const std::string& name, const AnyOperator& op, const std::vector<Shape>& shapes) {
  const auto inputs = [shapes](Random& random) {
    std::vector<Tensor> tensors;
    tensors.reserve(shapes.size());
    for (const Shape& shape : shapes)
      tensors.push_back(random.bits(as_stored({U8, shape, {0.05F, 120}})));
    return tensors;
  };
  return {name + "/" + to_string(shapes[0]), op, inputs, Bound::COPY, {.output_layout = as_stored}};
}

Case conversion(TypedOp op, DataType from, DataType to, const Shape& shape) {
  const auto inputs = [=](Random& random) {
    return std::vector{random.tensor({from, shape}, 0, 9), Tensor({}, std::vector{0.05F}),
                       Tensor({}, std::vector{120})};
  };
  const TypedElementwise function{op, to};
  return {describe(function).type + "/" + to_string(shape), function, inputs, Bound::COPY};
}

}  // namespace

std::vector<Case> cases() {
  const Shape wide{1, 256, 56, 56};
  const Shape gated{1, 120, 28, 28};
  Lookup reversal{{}, U8};
  for (int byte = 255; byte >= 0; --byte) reversal.table.push_back(byte);
  return {
      of_codes("add", QuantizedArithmetic{ElementOp::ADD, kResult}, {wide, wide}),
      of_codes("add", QuantizedArithmetic{ElementOp::ADD, kResult}, {gated, gated}),
      of_codes("gate", QuantizedArithmetic{ElementOp::MUL, kResult}, {gated, {1, 120, 1, 1}}),
      of_codes("lookup", reversal, {wide}),
      of_codes("max_pool3s2", Pool{PoolKind::MAX, {{3, 3}, {2, 2}, {1, 1}}}, {{1, 64, 112, 112}}),
      of_codes("average_pool3s1", QuantizedAveragePool{{{3, 3}, {}, {1, 1}}, kResult},
               {{1, 192, 35, 35}}),
      of_codes("global_mean", Reduce{Reduction::MEAN, {2, 3}, true}, {{1, 2048, 7, 7}}),
      of_codes("resize", Resize{.size = {112, 112}}, {{1, 64, 56, 56}}),
      of_codes("softmax", QuantizedSoftmax{-1, {U8, {1.0F / 256, 0}}}, {{1917, 91}}),
      conversion(TypedOp::QUANTIZE, F32, U8, {1, 3, 224, 224}),
      conversion(TypedOp::DEQUANTIZE, U8, F32, {1, 3, 224, 224}),
  };
}

}  // namespace weft::bench
