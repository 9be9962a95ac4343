#include "compute/dense/epilogue.hpp"

#include <cmath>

#include "compute/elements.hpp"
#include "compute/elementwise/evaluate.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

// The bias of 16-bit floats may be float32.
void check_dense_inputs(const Epilogue& epilogue, Operands inputs) {
  const std::size_t least = epilogue.residual ? 3 : 2;
  require_input_count(inputs, least, least + 1);
  require_float(inputs[0], "the input");
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    if (i == 2 && has_bias(epilogue, inputs.size()) && size_of(inputs[0].type) == 2) {
      require_type(inputs[i], "the bias", {inputs[0].type, DataType::F32});
    } else {
      require_type(inputs[i], message("input {}", i), {inputs[0].type});
    }
  }
}

void check_epilogue(const Epilogue& epilogue, Operands inputs, const Shape& output, int bias_axis) {
  if (has_bias(epilogue, inputs.size())) require_shape(inputs[2], "the bias", {output[bias_axis]});
  if (epilogue.residual) require_shape(inputs.back(), "the residual", output);
  require(epilogue.activation.inputs == 1, "the activation takes {} inputs; expected 1",
          epilogue.activation.inputs);
  check_steps(epilogue.activation);
}

void finish_reference(const Epilogue& epilogue, Views inputs, std::span<const double> sums,
                      const TensorView& output, int bias_axis) {
  auto next = sums.begin();
  std::vector<double> values;
  for_each_index(output.info.shape, [&](const Dims& index) {
    double sum = *next++;
    if (has_bias(epilogue, inputs.size())) sum += real_at(inputs[2], {index[bias_axis]});
    if (epilogue.residual) sum += real_at(inputs.back(), index);
    values.assign(1, sum);
    store_real(output, index, evaluate(epilogue.activation, values));
  });
}

std::optional<Bounds> as_clamp(const Elementwise& activation) {
  if (activation.steps.empty()) return Bounds{-INFINITY, INFINITY};
  if (activation.steps.size() > 1) return std::nullopt;
  const Elementwise::Step& step = activation.steps.front();
  if (step.op == ElementOp::RELU) return Bounds{0, INFINITY};
  if (step.op == ElementOp::CLAMP) return Bounds{step.alpha, step.beta};
  return std::nullopt;
}

}  // namespace weft
