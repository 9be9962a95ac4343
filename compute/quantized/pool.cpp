#include "compute/quantized/pool.hpp"

#include <cmath>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/pool/pool.hpp"
#include "compute/quantized/codes.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// Float32 then holds every sum.
constexpr double kMostTerms = 1 << 16;

}  // namespace

std::vector<float> mean_factors(const QuantizedAveragePool& pool, const TensorInfo& x) {
  std::vector<float> factors{0};
  for (std::int64_t count = 1; count <= pool.options.window.product(); ++count) {
    const double steps = static_cast<double>(count) * pool.result.quantization.scale();
    factors.push_back(factor_of(x.quantization.scale(), 1, steps));
  }
  return factors;
}

double QuantizedAveragePool::operations(const Signature& signature) const {
  return as_pool(*this).operations(signature);
}

template <>
Description describe(const QuantizedAveragePool& pool) {
  return describe(as_pool(pool));
}

template <>
std::vector<TensorInfo> infer(const QuantizedAveragePool& pool, Operands inputs) {
  require_input_count(inputs, 1, 1);
  require_codes(inputs[0], "the input");
  const Operand reals = TensorInfo(DataType::F32, inputs[0].shape);
  const Shape shape = infer(as_pool(pool), {&reals, 1}).front().shape;
  double terms = 1;
  for (const std::int64_t size : pool.options.window) terms *= static_cast<double>(size);
  require(terms <= kMostTerms, "the window is {}; expected at most {} elements",
          pool.options.window, kMostTerms);
  return {output_of(pool.result, shape)};
}

template <>
void reference(const QuantizedAveragePool& pool, Views inputs, Views outputs) {
  TensorView centred = inputs[0];
  centred.info.quantization = {1, centred.info.quantization.zero_point()};
  const std::vector<float> factors = mean_factors(pool, inputs[0].info);
  for_each_window(as_pool(pool), centred, [&](const Dims& index, const WindowTotals& totals) {
    const float steps = static_cast<float>(totals.sum) * factors[totals.count];
    store_number(address_of(outputs[0], index), pool.result.type, Rounding(pool.result)(steps));
  });
}

}  // namespace weft
