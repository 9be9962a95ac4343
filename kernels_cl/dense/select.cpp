// What convolution and matrix product accept, and the layouts that they ask for.
#include "kernels_cl/dense/select.hpp"

#include <array>
#include <utility>

#include "compute/dense/conv.hpp"
#include "compute/dense/epilogue.hpp"
#include "compute/message.hpp"
#include "compute/substitute.hpp"
#include "kernels_cl/dense/trial.hpp"
#include "kernels_cl/dense/tuning.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/runtime/logging_device.hpp"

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

// Matrix units need evenly spaced rows, and gain far more than copies take.
void even_out_rows(const MatMul& matmul, const std::shared_ptr<const Coding>& coding,
                   Signature& signature, const DeviceInfo& device) {
  if (device.matrix_units == MatrixUnits::NONE) return;
  settle_layouts(signature, matmul.epilogue, -1);
  const auto runs_on_units = [&](const Signature& tensors) {
    Problem problem = problem_of(matmul, tensors);
    problem.coding = coding;
    return mma_estimate_for({&problem, 1}, device).has_value();
  };
  if (runs_on_units(signature)) return;
  Signature even = signature;
  for (Operand& input : even.inputs) {
    if (!input.packed) input.lay_out_as(input.row_major());
  }
  even.outputs[0] = even.outputs[0].row_major();
  if (runs_on_units(even)) signature = std::move(even);
}

// Only a trial tells whether a device's own instructions work, and only a built kernel whether its
// registers leave room for a whole group. Each failure gives up more of the device.
std::unique_ptr<IFunction> make(const Layer& layer, const Device& device) {
  if (LayerLog* log = log_of(device)) log->add(layer);
  const auto attempt = [&](const Form& form) {
    return passes_trial(form, device) ? make_product(form, layer.signature.inputs[1], device)
                                      : nullptr;
  };
  if (auto function = attempt(chosen_form(layer, device))) return function;
  std::array lesser{device.info(), device.info(), plain(device.info()), plain(device.info())};
  lesser[0].has_warpgroups = false;
  lesser[1].matrix_units = MatrixUnits::NONE;
  lesser[3].has_local_memory = false;
  for (const DeviceInfo& info : lesser) {
    const Form form = default_form(layer.problems.front(), info);
    if (auto function = attempt(form)) {
      return std::make_unique<Substitute>(name_of(form), std::move(function));
    }
  }
  fail("the device can run no kernel for {}", layer.name);
}

// The usual method first.
std::vector<ConvolutionMethod> methods_for(const Conv& conv, const Signature& signature) {
  using enum ConvolutionMethod;
  const ConvolutionMethod asked = signature.convolution;
  if (asked == GEMM || asked == DIRECT) return {asked};
  const std::int64_t filters = signature.inputs[1].shape[0] / conv.groups;
  if (filters == 1 && conv.groups > 1) return {DIRECT};
  if (filters > 2 * kFewFilters) return {GEMM};
  if (conv.groups > 1 && filters <= kFewFilters) return {DIRECT, GEMM};
  return {GEMM, DIRECT};
}

std::vector<ConvolutionMethod> methods_for(const MatMul& /*matmul*/, const Signature& signature) {
  return {signature.convolution};
}

template <class Op>
Selection select_layer(const Op& op, const std::shared_ptr<const Coding>& coding,
                       Signature signature, int channel_axis, const Device& device) {
  if (std::string refusal = check_tensors(signature); !refusal.empty()) return {refusal};
  settle_layouts(signature, op.epilogue, channel_axis);
  const auto layer_for = [op, coding, methods = methods_for(op, signature)](Signature settled) {
    std::vector<Problem> problems;
    for (const ConvolutionMethod method : methods) {
      settled.convolution = method;
      problems.emplace_back(problem_of(op, settled)).coding = coding;
    }
    const auto [type, parameters] = describe(op);
    std::string name = message("{}({}) of {} and {}", type, parameters,
                               to_string(settled.inputs[0]), to_string(settled.inputs[1]));
    return Layer{std::move(name), std::move(settled), std::move(problems)};
  };
  const Layer layer = layer_for(signature);
  const Problem& usual = layer.problems.front();
  const std::int64_t panel =
      tiling_of(usual.product, schedule_for(usual, device.info())).panel.value;
  const Form form = chosen_form(layer, device);
  if constexpr (std::is_same_v<Op, Conv>) {
    signature.convolution =
        form.problem->sliding ? ConvolutionMethod::DIRECT : ConvolutionMethod::GEMM;
  }
  return {
      .refusal = too_large("the packed form of the weights", packed_count(usual.weights, panel)),
      .kernel = name_of(form),
      .signature = std::move(signature),
      .make = [layer_for, &device](const Signature& accepted) {
        return make(layer_for(accepted), device);
      }};
}

}  // namespace

Problem settled_problem(const Conv& conv, Signature& signature) {
  settle_layouts(signature, conv.epilogue, 1);
  Signature usual = signature;
  usual.convolution = methods_for(conv, signature).front();
  return problem_of(conv, usual);
}

Selection select_product(const Conv& conv, const std::shared_ptr<const Coding>& coding,
                         Signature signature, const Device& device) {
  const Window window = conv_window(conv, signature.inputs[0].shape, signature.inputs[1].shape);
  if (std::string refusal = check_window(window); !refusal.empty()) return {refusal};
  return select_layer(conv, coding, std::move(signature), 1, device);
}

Selection select_product(const MatMul& matmul, const std::shared_ptr<const Coding>& coding,
                         Signature signature, const Device& device) {
  if (check_tensors(signature).empty()) even_out_rows(matmul, coding, signature, device.info());
  return select_layer(matmul, coding, std::move(signature), -1, device);
}

}  // namespace dense

template <>
Selection select(const Conv& conv, Signature signature, const Device& device) {
  return dense::select_product(conv, nullptr, std::move(signature), device);
}

template <>
Selection select(const MatMul& matmul, Signature signature, const Device& device) {
  return dense::select_product(matmul, nullptr, std::move(signature), device);
}

}  // namespace weft::opencl
