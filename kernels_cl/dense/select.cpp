// What convolution and matrix product accept, and the layouts that they ask for.
#include <utility>

#include "compute/dense/conv.hpp"
#include "compute/dense/epilogue.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/depthwise.hpp"
#include "kernels_cl/dense/function.hpp"
#include "kernels_cl/dense/weights.hpp"

namespace weft::opencl {
namespace dense {
namespace {

// An input with no more channels, such as an image, is read in any layout.
constexpr std::int64_t kFewChannels = 4;

// With no more filters in a group, most of a matrix tile would be empty.
constexpr std::int64_t kFewFilters = 8;

std::string too_large(std::string_view what, std::int64_t size) {
  if (size <= kMaxIndex) return {};
  return message("{} has {} elements; the kernels index at most {}", what, size, kMaxIndex);
}

std::string check_tensors(const Signature& signature) {
  const TensorInfo& y = signature.outputs[0];
  if (y.type == DataType::F64) return "the type is f64; expected f32, f16 or bf16";
  std::string refusal = too_large(to_string(y), y.count());
  for (const TensorInfo& input : signature.inputs) {
    if (refusal.empty()) refusal = too_large(to_string(input), input.count());
  }
  return refusal;
}

std::string check_window(const Window& window) {
  std::string refusal;
  for (int axis = 0; axis < window.rank() && refusal.empty(); ++axis) {
    refusal =
        too_large("a padded axis", window.before[axis] + window.input[axis] + window.after[axis]);
  }
  return refusal;
}

// Keeps the tensor's strides if 32 bits reach all of it and, if `adjacent`, neighbours along `axis`
// are neighbours in memory. Otherwise asks for a dense tensor with `axis` innermost.
void settle_layout(TensorInfo& tensor, int axis, bool adjacent) {
  if (is_reachable(tensor) && (!adjacent || tensor.shape[axis] <= 1 || tensor.strides[axis] == 1))
    return;
  tensor = axis == 1 ? tensor.channels_last() : tensor.row_major();
}

void settle_layouts(Signature& signature, const Epilogue& epilogue, int channel_axis) {
  std::vector<Operand>& inputs = signature.inputs;
  settle_layout(inputs[0], channel_axis, inputs[0].shape[channel_axis] > kFewChannels);
  inputs[1].packed = inputs[1].constant != nullptr;
  if (inputs[1].packed) {
    inputs[1].lay_out_as(inputs[1].constant->info());
  } else {
    settle_layout(inputs[1], -1, false);
  }
  if (has_bias(epilogue, inputs.size())) settle_layout(inputs[2], -1, true);
  if (epilogue.residual) settle_layout(inputs.back(), channel_axis, true);
  settle_layout(signature.outputs[0], channel_axis, true);
}

std::string kernel_name(const Problem& problem, const DeviceInfo& device) {
  if (const auto depthwise = depthwise_schedule_for(problem, device)) {
    return name_of(problem, *depthwise);
  }
  if (const auto mma = mma_schedule_for(problem, device)) return name_of(problem, *mma);
  return name_of(problem, schedule_for(problem, device));
}

// Only a built kernel tells whether its registers leave room for a whole group, and only the values
// of the weights whether they can be split.
std::unique_ptr<IFunction> make(const Problem& problem, const Operand& weights,
                                const Device& device) {
  DeviceInfo info = device.info();
  if (const auto depthwise = depthwise_schedule_for(problem, info)) {
    return make_product(problem, *depthwise, weights, device);
  }
  if (const auto mma = mma_schedule_for(problem, info)) {
    if (auto function = make_product(problem, *mma, weights, device)) return function;
  }
  auto function = make_product(problem, schedule_for(problem, info), weights, device);
  if (function) return function;
  info.has_local_memory = false;
  return make_product(problem, schedule_for(problem, info), weights, device);
}

template <class Op>
Selection select_product(const Op& op, Signature signature, int channel_axis,
                         const Device& device) {
  if (std::string refusal = check_tensors(signature); !refusal.empty()) return {refusal};
  settle_layouts(signature, op.epilogue, channel_axis);
  const Problem problem = problem_of(op, signature);
  const Schedule schedule = schedule_for(problem, device.info());
  const std::int64_t panel = tiling_of(problem.product, schedule).panel.value;
  return {
      .refusal = too_large("the packed form of the weights", packed_count(problem.weights, panel)),
      .kernel = kernel_name(problem, device.info()),
      .signature = std::move(signature),
      .make = [op, &device](const Signature& accepted) {
        return make(problem_of(op, accepted), accepted.inputs[1], device);
      }};
}

ConvolutionMethod method_for(const Conv& conv, const Signature& signature) {
  using enum ConvolutionMethod;
  const ConvolutionMethod asked = signature.convolution;
  if (asked == GEMM || asked == DIRECT) return asked;
  const std::int64_t filters = signature.inputs[1].shape[0] / conv.groups;
  return conv.groups > 1 && filters <= kFewFilters ? DIRECT : GEMM;
}

}  // namespace
}  // namespace dense

template <>
Selection select(const Conv& conv, Signature signature, const Device& device) {
  const Window window = conv_window(conv, signature.inputs[0].shape, signature.inputs[1].shape);
  if (std::string refusal = dense::check_window(window); !refusal.empty()) return {refusal};
  signature.convolution = dense::method_for(conv, signature);
  return dense::select_product(conv, std::move(signature), 1, device);
}

template <>
Selection select(const MatMul& matmul, Signature signature, const Device& device) {
  return dense::select_product(matmul, std::move(signature), -1, device);
}

}  // namespace weft::opencl
