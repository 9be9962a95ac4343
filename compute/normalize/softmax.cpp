#include <algorithm>
#include <cmath>

#include <weft/operators/softmax.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

template <>
Description describe(const Softmax& softmax) {
  return {softmax.log ? "log_softmax" : "softmax", message("axis {}", softmax.axis)};
}

template <>
std::vector<TensorInfo> infer(const Softmax& softmax, Operands inputs) {
  require_input_count(inputs, 1, 1);
  require_float(inputs[0], "the input");
  resolve_axis(softmax.axis, inputs[0].rank());
  return {{inputs[0].type, inputs[0].shape}};
}

template <>
void reference(const Softmax& softmax, Views inputs, Views outputs) {
  Shape starts = inputs[0].info.shape;
  std::vector<double> slice(starts[softmax.axis]);
  starts[softmax.axis] = 1;
  for_each_index(starts, [&](Dims index) {
    std::int64_t& at = index[softmax.axis];
    double largest = -INFINITY;
    for (at = 0; at < std::ssize(slice); ++at) {
      slice[at] = real_at(inputs[0], index);
      largest = std::max(largest, slice[at]);
    }
    double sum = 0;
    for (const double x : slice) sum += std::exp(x - largest);
    for (at = 0; at < std::ssize(slice); ++at) {
      const double shifted = slice[at] - largest;
      store_real(outputs[0], index,
                 softmax.log ? shifted - std::log(sum) : std::exp(shifted) / sum);
    }
  });
}

}  // namespace weft
