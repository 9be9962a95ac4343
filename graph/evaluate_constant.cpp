#include "graph/evaluate_constant.hpp"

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
  node.infer_outputs(inputs);
  if (const IConversionNode* conversion = IConversionNode::of(node))
    return conversion->defer(inputs);
  return inputs.size() == 1 ? view_of_codes(node, inputs[0].constant) : nullptr;
}

}  // namespace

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
  if (node.operations(offered) > kMostOnReference) {
    if (Selection fast = node.select_kernel(context, {TargetHint::CPU}, offered)) {
      hints.target = TargetHint::CPU;
      selection = std::move(fast);
    }
  }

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
