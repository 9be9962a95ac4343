#include <algorithm>
#include <cmath>

#include <weft/operators/lrn.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

double Lrn::operations(const Signature& signature) const {
  return (2 * static_cast<double>(size) + 20) * static_cast<double>(signature.outputs[0].count());
}

template <>
Description describe(const Lrn& lrn) {
  return {"lrn",
          message("size {}, alpha {}, beta {}, bias {}", lrn.size, lrn.alpha, lrn.beta, lrn.bias)};
}

template <>
std::vector<TensorInfo> infer(const Lrn& lrn, Operands inputs) {
  require_input_count(inputs, 1, 1);
  require_float(inputs[0], "the input");
  require_rank(inputs[0], "the input", 2, kMaxRank);
  require(lrn.size > 0, "size is {}; expected at least 1", lrn.size);
  require(lrn.beta > 0, "beta is {}; expected a positive number", lrn.beta);
  require(lrn.alpha >= 0 && lrn.bias >= 0, "alpha is {} and bias {}; expected neither below 0",
          lrn.alpha, lrn.bias);
  return {{inputs[0].type, inputs[0].shape}};
}

template <>
void reference(const Lrn& lrn, Views inputs, Views outputs) {
  const Shape& shape = inputs[0].info.shape;
  for_each_index(shape, [&](const Dims& index) {
    const std::int64_t last = std::min(index[1] + lrn.size / 2, shape[1] - 1);
    Dims near = index;
    double sum = 0;
    for (near[1] = std::max<std::int64_t>(index[1] - (lrn.size - 1) / 2, 0); near[1] <= last;
         ++near[1]) {
      sum += std::pow(real_at(inputs[0], near), 2);
    }
    const double base = lrn.bias + lrn.alpha * sum / static_cast<double>(lrn.size);
    store_real(outputs[0], index, real_at(inputs[0], index) / std::pow(base, lrn.beta));
  });
}

}  // namespace weft
