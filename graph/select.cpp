#include "graph/select.hpp"

#include <algorithm>

#include <weft/support.hpp>

#include "compute/faults.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

std::size_t largest_tensor(const Signature& signature) {
  std::size_t largest = 0;
  for (const TensorInfo& info : signature.inputs) largest = std::max(largest, info.bytes());
  for (const TensorInfo& info : signature.outputs) largest = std::max(largest, info.bytes());
  return largest;
}

}  // namespace

Selection select_for(const INode& node, const GraphContext& context, const GraphHints& hints,
                     Signature signature) {
  if (hints.target == TargetHint::OPENCL) {
    const opencl::Device* device = context.opencl_device();
    if (device == nullptr) return {.refusal = context.opencl_absence()};
    const std::size_t largest = largest_tensor(signature);
    if (largest > device->info().max_allocation) {
      return {.refusal = message("a tensor has {} bytes, but the largest buffer of {} has {}",
                                 largest, device->info().name, device->info().max_allocation)};
    }
  }
  return node.select_kernel(context, hints, std::move(signature));
}

Support is_supported(TargetHint target, const INode& node, const std::vector<TensorInfo>& inputs,
                     const GraphContext& context) {
  Signature signature{{inputs.begin(), inputs.end()}, {}};
  try {
    signature.outputs = node.infer_outputs(signature.inputs);
  } catch (const Error& error) {
    pass_on_fault(error);
    return {error.what()};
  }
  const auto ask = [&](TargetHint one) {
    return Support{select_for(node, context, {one}, signature).refusal};
  };
  if (target != TargetHint::DONT_CARE) return ask(target);
  const Support cpu = ask(TargetHint::CPU);
  if (cpu) return {};
  const Support opencl = ask(TargetHint::OPENCL);
  if (opencl) return {};
  return {message("cpu: {}; opencl: {}", cpu.reason, opencl.reason)};
}

}  // namespace weft
