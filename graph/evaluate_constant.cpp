#include "graph/evaluate_constant.hpp"

#include <algorithm>

#include <weft/operators/matmul.hpp>

#include "compute/budget.hpp"
#include "compute/faults.hpp"
#include "compute/host_memory.hpp"
#include "compute/relayout.hpp"
#include "compute/threads/float_mode.hpp"
#include "graph/builtin_node.hpp"
#include "graph/conversion_node.hpp"

namespace weft {
namespace {

// Operations. The reference takes 10 to 40 ns for each on Zen 4.
constexpr double kMostOnReference = 1 << 14;

double steps_per_operation(const INode& node, TargetHint target) {
  if (target == TargetHint::REFERENCE) return kPlainStep;
  return is_any_of<MatMul>(node) ? 1.0 / 16 : 1;
}

Tensor view_of(const Tensor& input, const View& view, const TensorInfo& output) {
  const auto offset = view.offset * static_cast<std::int64_t>(size_of(output.type));
  const Tensor seen{
      {static_cast<std::byte*>(input.data) + offset, output.with_strides(view.strides)},
      input.storage()};
  return output.rank() > 1 ? seen : aligned(seen);  // Only weights may stay unaligned.
}

std::vector<Buffer> buffers_of(const std::vector<Tensor>& tensors) {
  std::vector<Buffer> buffers;
  buffers.reserve(tensors.size());
  for (const Tensor& tensor : tensors) buffers.push_back({tensor.data});
  return buffers;
}

// Null unless the node is a view of the codes that keeps their scales.
SharedConstant view_of_codes(const INode& node, const SharedConstant& reals) {
  const Tensor* codes = codes_of(reals);
  if (codes == nullptr || dynamic_cast<const BuiltinNode*>(&node) == nullptr) return nullptr;
  try {
    const std::optional<View> view = node.view(codes->info);
    if (!view) return nullptr;
    const TensorInfo output = node.infer_outputs(std::vector<Operand>{codes->info}).front();
    return with_codes(reals, view_of(*codes, *view, output));
  } catch (const Error& error) {
    pass_on_fault(error);
    return nullptr;
  }
}

SharedConstant kept_as_codes(const INode& node, Operands inputs) {
  infer_within_limit(node, inputs);
  if (const IConversionNode* conversion = IConversionNode::of(node))
    return conversion->defer(inputs);
  return inputs.size() == 1 ? view_of_codes(node, inputs[0].constant) : nullptr;
}

}  // namespace

std::vector<TensorInfo> infer_within_limit(const INode& node, Operands inputs) {
  for (const Operand& input : inputs) require_within_limit(input);
  std::vector<TensorInfo> outputs = node.infer_outputs(inputs);
  for (const TensorInfo& output : outputs) require_within_limit(output);
  return outputs;
}

std::optional<std::vector<Tensor>> evaluate_constant(const INode& node, Operands inputs) {
  const DefaultFloatMode mode;
  const Signature offered{{inputs.begin(), inputs.end()}, node.infer_outputs(inputs)};
  if (const auto view = inputs.empty() ? std::nullopt : node.view(inputs[0])) {
    return std::vector{view_of(inputs[0].constant->load(), *view, offered.outputs[0])};
  }
  static const GraphContext context{{.threads = 1}};
  GraphHints hints{TargetHint::REFERENCE};
  Selection selection = node.select_kernel(context, hints, offered);
  if (!selection) return std::nullopt;
  double operations = node.operations(offered);
  for (const TensorInfo& output : offered.outputs) {
    operations = std::max(operations, static_cast<double>(output.count()));
  }
  if (operations > kMostOnReference) {
    if (Selection fast = node.select_kernel(context, {TargetHint::CPU}, offered)) {
      hints.target = TargetHint::CPU;
      selection = std::move(fast);
    }
  }

  const auto is_empty = [](const TensorInfo& output) { return output.count() == 0; };
  if (!offered.outputs.empty() && std::ranges::all_of(offered.outputs, is_empty)) {
    return std::vector<Tensor>(offered.outputs.begin(), offered.outputs.end());
  }
  spend_work(operations * steps_per_operation(node, hints.target));
  std::vector<Tensor> values;
  values.reserve(inputs.size());
  for (const Operand& input : selection.signature.inputs) {
    values.push_back(input.packed ? Tensor() : laid_out(input.constant->load(), input));
  }
  std::vector<Tensor> results;
  results.reserve(offered.outputs.size());
  for (const TensorInfo& output : selection.signature.outputs)
    results.push_back(allocate_strided(output));
  const auto function = node.instantiate_node(context, hints, selection.signature);
  require_room_for(function->scratch_bytes(1));
  const HostMemory scratch(function->scratch_bytes(1));
  function->run({buffers_of(values), buffers_of(results), {scratch.data()}});
  for (Tensor& result : results) result = laid_out(result, result.info.row_major());
  return results;
}

std::optional<std::vector<SharedConstant>> fold(const INode& node, Operands inputs) {
  if (const SharedConstant deferred = kept_as_codes(node, inputs)) return std::vector{deferred};
  const std::optional<std::vector<Tensor>> results = evaluate_constant(node, inputs);
  if (!results) return std::nullopt;
  std::vector<SharedConstant> constants;
  for (const Tensor& result : *results) constants.push_back(std::make_shared<Constant>(result));
  return constants;
}

}  // namespace weft
