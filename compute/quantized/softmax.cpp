#include "compute/quantized/softmax.hpp"

#include <algorithm>
#include <cmath>

#include <weft/operators/softmax.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// The rounding of the weights and of r then stays below a fifth of a step of 1 / 256.
constexpr std::int64_t kMostTerms = 1 << 20;

}  // namespace

SoftmaxFormula::SoftmaxFormula(const QuantizedSoftmax& softmax, const TensorInfo& x)
    : factor(factor_of(0x1p-63F, 1, softmax.result.quantization.scale())),
      rounding(softmax.result) {
  for (int distance = 0; distance < std::ssize(weights); ++distance) {
    const double power = std::exp(-distance * static_cast<double>(x.quantization.scale()));
    weights[distance] = static_cast<std::int32_t>(std::nearbyint(0x1p30 * power));
  }
}

template <>
Description describe(const QuantizedSoftmax& softmax) {
  return describe(Softmax{softmax.axis});
}

template <>
std::vector<TensorInfo> infer(const QuantizedSoftmax& softmax, Operands inputs) {
  require_input_count(inputs, 1, 1);
  require_codes(inputs[0], "the input");
  const std::int64_t length = inputs[0].shape[resolve_axis(softmax.axis, inputs[0].rank())];
  require(length <= kMostTerms, "a slice has {} elements; expected at most {}", length, kMostTerms);
  return {output_of(softmax.result, inputs[0].shape)};
}

template <>
void reference(const QuantizedSoftmax& softmax, Views inputs, Views outputs) {
  const TensorView& x = inputs[0];
  const SoftmaxFormula formula(softmax, x.info);
  Shape firsts = x.info.shape;
  std::vector<std::int32_t> codes(firsts[softmax.axis]);
  firsts[softmax.axis] = codes.empty() ? 0 : 1;
  for_each_index(firsts, [&](Dims index) {
    std::int64_t& i = index[softmax.axis];
    for (i = 0; i < std::ssize(codes); ++i) codes[i] = code_at(x, index);
    const std::int32_t greatest = std::ranges::max(codes);
    std::uint64_t sum = 0;
    for (const std::int32_t code : codes) sum += formula.weights[greatest - code];
    const float factor = formula.factor_for(sum);
    for (i = 0; i < std::ssize(codes); ++i) {
      const float steps = static_cast<float>(formula.weights[greatest - codes[i]]) * factor;
      store_number(address_of(outputs[0], index), softmax.result.type, formula.rounding(steps));
    }
  });
}

}  // namespace weft
