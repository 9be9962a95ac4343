#include "graph/evaluate_constant.hpp"

#include "compute/host_memory.hpp"
#include "compute/relayout.hpp"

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

}  // namespace

std::optional<std::vector<Tensor>> evaluate_constant(const INode& node, Operands inputs) {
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

}  // namespace weft
