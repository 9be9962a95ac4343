#include "graph/passes/fold_batch_norm.hpp"

#include <algorithm>
#include <cmath>

#include <weft/operators/batch_norm.hpp>
#include <weft/operators/conv.hpp>

#include "graph/builtin_node.hpp"

namespace weft {
namespace {

// Per channel: result = factor x (sum without bias) + bias.
struct Affine {
  std::vector<double> factors;
  std::vector<float> biases;
};

Affine combine(const BatchNorm& norm, Operands norm_inputs, Operands conv_inputs) {
  const auto reals = [](const Operand& operand) { return to_reals(operand.constant->load()); };
  const std::vector<double> scale = reals(norm_inputs[1]);
  const std::vector<double> shift = reals(norm_inputs[2]);
  const std::vector<double> mean = reals(norm_inputs[3]);
  const std::vector<double> variance = reals(norm_inputs[4]);
  const std::vector<double> bias =
      conv_inputs.size() > 2 ? reals(conv_inputs[2]) : std::vector<double>(scale.size());
  Affine affine;
  for (std::size_t c = 0; c < scale.size(); ++c) {
    const double factor = scale[c] / std::sqrt(variance[c] + norm.epsilon);
    affine.factors.push_back(factor);
    affine.biases.push_back(static_cast<float>((bias[c] - mean[c]) * factor + shift[c]));
  }
  return affine;
}

Tensor scale_filters(const Tensor& weights, const std::vector<double>& factors) {
  Tensor scaled = Tensor::copy_of(weights);
  weights.release_pages();
  const std::span<float> values = scaled.elements<float>();
  for (std::size_t m = 0; m < factors.size(); ++m) {
    const std::size_t size = values.size() / factors.size();
    for (float& value : values.subspan(m * size, size))
      value = static_cast<float>(value * factors[m]);
  }
  return scaled;
}

// By value: whether it is the same constant in every plan.
std::vector<bool> fixed_constants(const Network& network, const std::vector<int>& producers) {
  std::vector<bool> fixed(network.values.size());
  for (std::size_t id = 0; id < fixed.size(); ++id) {
    fixed[id] = network.values[id].constant != nullptr && producers[id] < 0;
  }
  for (const InputRecord& input : network.inputs) fixed[input.value] = false;
  return fixed;
}

bool can_fold(const Network& network, const NodeRecord& conv, const NodeRecord& norm) {
  const Conv* descriptor = descriptor_of<Conv>(*conv.node);
  return descriptor != nullptr && !descriptor->epilogue.residual &&
         descriptor->epilogue.activation.steps.empty() &&
         network.values[conv.outputs[0]].type == DataType::F32 &&
         conv.hints.target == norm.hints.target && conv.hints.target != TargetHint::REFERENCE;
}

}  // namespace

void fold_batch_norm(Network& network) {
  const std::vector<int> uses = network.use_counts();
  const std::vector<int> producers = network.producers();
  std::vector<bool> fixed = fixed_constants(network, producers);
  const auto has_fixed_parameters = [&](const NodeRecord& record) {
    return std::all_of(record.inputs.begin() + 1, record.inputs.end(),
                       [&](ValueId id) -> bool { return fixed[id]; });
  };
  for (NodeRecord& norm : network.nodes) {
    const BatchNorm* descriptor = descriptor_of<BatchNorm>(*norm.node);
    if (descriptor == nullptr || uses[norm.inputs[0]] != 1 || producers[norm.inputs[0]] < 0)
      continue;
    NodeRecord& conv = network.nodes[producers[norm.inputs[0]]];
    if (!can_fold(network, conv, norm) || !has_fixed_parameters(conv) ||
        !has_fixed_parameters(norm))
      continue;

    const Affine affine =
        combine(*descriptor, network.operands_of(norm), network.operands_of(conv));
    const std::shared_ptr<const Constant> filters = network.values[conv.inputs[1]].constant;
    const ValueId weights = network.add_value({std::make_shared<const Constant>(
        filters->info().row_major(),
        [filters, factors = affine.factors] { return scale_filters(filters->load(), factors); })});
    const ValueId bias = network.add_value(
        {std::make_shared<const Constant>(Tensor({filters->info().shape[0]}, affine.biases))});
    fixed.resize(network.values.size(), true);
    absorb(conv, norm, conv.node->clone(), {conv.inputs[0], weights, bias});
  }
  network.erase_absorbed_nodes();
}

}  // namespace weft
