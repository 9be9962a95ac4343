#include "graph/passes/fold_batch_norm.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <weft/operators/batch_norm.hpp>
#include <weft/operators/conv.hpp>

#include "compute/dense/epilogue.hpp"
#include "graph/builtin_node.hpp"
#include "graph/dequantized.hpp"
#include "graph/passes/as_binary.hpp"
#include "graph/passes/scaled_constant.hpp"

namespace weft {
namespace {

// Per channel: result = factor x input + shift. Without factors they are all 1.
struct Affine {
  std::vector<double> factors;
  std::vector<double> shifts;
};

std::vector<double> reals_of(const Operand& operand) { return to_reals(operand.constant->load()); }

Affine affine_of(const BatchNorm& norm, Operands inputs) {
  Affine affine{reals_of(inputs[1]), reals_of(inputs[2])};
  const std::vector<double> mean = reals_of(inputs[3]);
  const std::vector<double> variance = reals_of(inputs[4]);
  for (std::size_t c = 0; c < mean.size(); ++c) {
    affine.factors[c] /= std::sqrt(variance[c] + norm.epsilon);
    affine.shifts[c] -= mean[c] * affine.factors[c];
  }
  return affine;
}

// A frozen batch norm is exported as a product and a sum, with one number for each channel. An
// operand of the full shape is left to be a residual.
std::optional<Affine> affine_of(ElementOp op, Operands inputs) {
  const TensorInfo& x = inputs[0];
  const TensorInfo& numbers = inputs[1];
  const int extra_axes = numbers.rank() - (x.rank() - 1);
  if (extra_axes < 0 || extra_axes > 1 || numbers.shape[extra_axes] != x.shape[1] ||
      numbers.count() != x.shape[1] || numbers.shape == x.shape) {
    return {};
  }
  if (op == ElementOp::ADD) return Affine{{}, reals_of(inputs[1])};
  if (op != ElementOp::MUL) return {};
  return Affine{reals_of(inputs[1]), std::vector<double>(x.shape[1])};
}

std::optional<Affine> affine_of(const INode& node, Operands inputs) {
  if (const auto* norm = descriptor_of<BatchNorm>(node)) return affine_of(*norm, inputs);
  const auto step = as_binary(node);
  return step ? affine_of(step->op, inputs) : std::nullopt;
}

Tensor folded_bias(const Affine& affine, Operands conv_inputs) {
  std::vector<double> bias =
      conv_inputs.size() > 2 ? reals_of(conv_inputs[2]) : std::vector<double>(affine.shifts.size());
  for (std::size_t c = 0; c < bias.size(); ++c) {
    bias[c] = bias[c] * (affine.factors.empty() ? 1 : affine.factors[c]) + affine.shifts[c];
  }
  return {{std::ssize(bias)}, std::vector<float>(bias.begin(), bias.end())};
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

bool has_fixed_parameters(const NodeRecord& record, const std::vector<bool>& fixed) {
  return std::all_of(record.inputs.begin() + 1, record.inputs.end(),
                     [&](ValueId id) -> bool { return fixed[id]; });
}

// It broadcasts along axis 1 of a tensor of this rank.
Operand per_channel(const std::vector<double>& numbers, int rank) {
  Shape shape = Dims::filled(rank - 1, 1);
  shape[0] = std::ssize(numbers);
  return {std::make_shared<const Constant>(
      Tensor(shape, std::vector<float>(numbers.begin(), numbers.end())))};
}

bool can_fold(const Network& network, const NodeRecord& conv, const NodeRecord& norm) {
  const Conv* descriptor = descriptor_of<Conv>(*conv.node);
  return descriptor != nullptr && is_empty(descriptor->epilogue) &&
         network.values[conv.outputs[0]].type == DataType::F32 &&
         codes_of(network.values[conv.inputs[1]].constant) == nullptr &&
         conv.hints.target == norm.hints.target && conv.hints.target != TargetHint::REFERENCE;
}

}  // namespace

void fold_batch_norm(Network& network) {
  const std::vector<int> uses = network.use_counts();
  const std::vector<int> producers = network.producers();
  std::vector<bool> fixed = fixed_constants(network, producers);
  for (NodeRecord& norm : network.nodes) {
    if (norm.inputs.empty() || uses[norm.inputs[0]] != 1 || producers[norm.inputs[0]] < 0) continue;
    NodeRecord& conv = network.nodes[producers[norm.inputs[0]]];
    if (!can_fold(network, conv, norm) || !has_fixed_parameters(conv, fixed) ||
        !has_fixed_parameters(norm, fixed))
      continue;
    const std::optional<Affine> affine = affine_of(*norm.node, network.operands_of(norm));
    if (!affine) continue;

    ValueId weights = conv.inputs[1];
    if (!affine->factors.empty()) {
      weights = network.add_value(
          {scaled_constant(network.values[weights].constant, affine->factors, true)});
    }
    const ValueId bias = network.add_value(
        {std::make_shared<const Constant>(folded_bias(*affine, network.operands_of(conv)))});
    fixed.resize(network.values.size(), true);
    absorb(conv, norm, conv.node->clone(), {conv.inputs[0], weights, bias});
  }
  network.erase_absorbed_nodes();
}

void spell_out_batch_norm(Network& network) {
  const std::vector<int> producers = network.producers();
  const std::vector<bool> fixed = fixed_constants(network, producers);
  const Elementwise scale_and_shift{3, {{ElementOp::MUL, 0, 1}, {ElementOp::ADD, 3, 2}}};
  for (const NodeRecord& reader : network.nodes) {
    if (!is_any_of<Elementwise>(*reader.node)) continue;
    for (const ValueId id : reader.inputs) {
      if (producers[id] < 0 || network.values[id].type != DataType::F32) continue;
      NodeRecord& norm = network.nodes[producers[id]];
      const auto* descriptor = descriptor_of<BatchNorm>(*norm.node);
      if (descriptor == nullptr || norm.hints.target == TargetHint::REFERENCE ||
          !has_fixed_parameters(norm, fixed))
        continue;
      const Affine affine = affine_of(*descriptor, network.operands_of(norm));
      const int rank = network.values[id].rank();
      norm.inputs = {norm.inputs[0], network.add_value(per_channel(affine.factors, rank)),
                     network.add_value(per_channel(affine.shifts, rank))};
      norm.node = with_descriptor(*reader.node, scale_and_shift);
    }
  }
}

}  // namespace weft
