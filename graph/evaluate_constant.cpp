#include "graph/evaluate_constant.hpp"

#include "compute/host_memory.hpp"
#include "compute/relayout.hpp"

namespace weft {
namespace {

Tensor view_of(const Tensor& input, const View& view, const TensorInfo& output) {
  const auto offset = view.offset * static_cast<std::int64_t>(size_of(output.type));
  return {{static_cast<std::byte*>(input.data) + offset, output.with_strides(view.strides)},
          input.storage()};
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
  const GraphHints hints{TargetHint::REFERENCE};
  const Selection selection = node.select_kernel(context, hints, offered);
  if (!selection) return std::nullopt;

  std::vector<Tensor> values;
  values.reserve(inputs.size());
  for (const Operand& input : selection.signature.inputs) {
    values.push_back(laid_out(input.constant->load(), input));
  }
  std::vector<Tensor> results(selection.signature.outputs.begin(),
                              selection.signature.outputs.end());
  const auto function = node.instantiate_node(context, hints, selection.signature);
  const HostMemory scratch(function->scratch_bytes(1));
  function->run({buffers_of(values), buffers_of(results), {scratch.data()}});
  return results;
}

}  // namespace weft
