#include "compute/normalize/batch_norm.hpp"

#include <array>
#include <cmath>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// The inputs, and then the values of the chain.
enum : int {
  X,
  SCALE,
  BIAS,
  MEAN,
  VARIANCE,
  EPSILON,
  WIDENED,
  DEVIATION,
  FACTOR,
  DRIFT,
  SHIFT,
  SCALED
};

// Only the last two steps are as large as x.
Elementwise chain_of(const BatchNorm& norm) {
  using enum ElementOp;
  return {VARIANCE + 1,
          {{.op = CONSTANT, .alpha = norm.epsilon},
           {ADD, VARIANCE, EPSILON},
           {SQRT, WIDENED},
           {DIV, SCALE, DEVIATION},
           {MUL, MEAN, FACTOR},
           {SUB, BIAS, DRIFT},
           {MUL, X, FACTOR},
           {ADD, SCALED, SHIFT}}};
}

// Gives the parameters unit axes, so that they broadcast along axis 1.
Signature broadcasting(Signature signature) {
  for (int input = SCALE; input <= VARIANCE; ++input) {
    Operand& parameter = signature.inputs[input];
    parameter.constant = nullptr;
    while (parameter.rank() + 1 < signature.inputs[X].rank()) {
      parameter.shape.push_back(1);
      parameter.strides.push_back(1);
    }
  }
  return signature;
}

}  // namespace

Selection select_as_chain(
    const BatchNorm& norm, Signature signature,
    const std::function<Selection(const Elementwise&, Signature)>& select_chain) {
  Selection selection = select_chain(chain_of(norm), broadcasting(signature));
  if (!selection) return selection;
  for (int input = SCALE; input <= VARIANCE; ++input) {
    selection.signature.inputs[input] = std::move(signature.inputs[input]);
  }
  selection.make = [make = std::move(selection.make)](const Signature& accepted) {
    return make(broadcasting(accepted));
  };
  return selection;
}

template <>
Description describe(const BatchNorm& norm) {
  return {"batch_norm", message("epsilon {}", norm.epsilon)};
}

template <>
std::vector<TensorInfo> infer(const BatchNorm& norm, Operands inputs) {
  static constexpr std::array kRoles = {"the input", "the scale", "the bias", "the mean",
                                        "the variance"};
  require_input_count(inputs, kRoles.size(), kRoles.size());
  require_rank(inputs[X], kRoles[X], 2, kMaxRank);
  for (int input = X; input <= VARIANCE; ++input) {
    require_float(inputs[input], kRoles[input]);
    if (input != X) require_shape(inputs[input], kRoles[input], {inputs[X].shape[1]});
  }
  require(norm.epsilon >= 0, "epsilon is {}; expected at least 0", norm.epsilon);
  return {{inputs[X].type, inputs[X].shape}};
}

template <>
void reference(const BatchNorm& norm, Views inputs, Views outputs) {
  for_each_index(inputs[X].info.shape, [&](const Dims& index) {
    const auto of_channel = [&](int input) { return real_at(inputs[input], {index[1]}); };
    const double standardised = (real_at(inputs[X], index) - of_channel(MEAN)) /
                                std::sqrt(of_channel(VARIANCE) + norm.epsilon);
    store_real(outputs[0], index, standardised * of_channel(SCALE) + of_channel(BIAS));
  });
}

}  // namespace weft
