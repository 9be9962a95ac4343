#include "kernels_cl/dense/members.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/function.hpp"
#include "kernels_cl/dense/select.hpp"
#include "kernels_cl/dense/trial.hpp"

namespace weft::opencl::dense {

Problem settled_problem(Member& member) {
  Problem problem = settled_problem(member.conv, member.signature);
  problem.coding = member.coding;
  return problem;
}

std::optional<Problem> plain_problem(Member member) {
  Signature& signature = member.signature;
  const auto is_constant = [](const Operand& input) { return input.constant != nullptr; };
  if (signature.inputs[0].rank() != 4 || signature.inputs[0].count() == 0 ||
      signature.outputs[0].count() == 0 || member.conv.epilogue.residual ||
      !std::ranges::all_of(std::span(signature.inputs).subspan(1), is_constant)) {
    return std::nullopt;
  }
  if (member.coding &&
      (!member.coding->is_symmetric() || signature.outputs[0].type != signature.inputs[0].type))
    return std::nullopt;
  // As it lies after another convolution.
  signature.inputs[0].lay_out_as(signature.inputs[0].channels_last());
  signature.outputs[0] = signature.outputs[0].channels_last();
  return settled_problem(member);
}

Problem first_problem(Member member, Operand& x) {
  Signature& signature = member.signature;
  signature.inputs[0] = x;
  signature.outputs[0] = signature.outputs[0].channels_last();
  Problem problem = settled_problem(member);
  x = signature.inputs[0];
  return problem;
}

std::optional<MmaEstimate> estimate_alone(const Problem& problem, const Device& device) {
  const std::optional<MmaEstimate> estimate = mma_estimate_for({&problem, 1}, device.info());
  if (!estimate || problem.product.matrices != 1) return std::nullopt;
  return passes_trial(problem, estimate->schedule.tile, device) ? estimate : std::nullopt;
}

Selection fused_selection(const Problem& problem, const MmaSchedule& schedule,
                          std::string_view sequel, Signature signature, const Device& device) {
  return {.kernel = message("{} > {}", name_of(problem, schedule), sequel),
          .signature = std::move(signature),
          .make = [problem, schedule, &device](const Signature& accepted) {
            auto function = make_product(problem, schedule, accepted.inputs[1], device);
            require(function != nullptr, "{} cannot run a whole group of this kernel",
                    device.info().name);
            return function;
          }};
}

std::int32_t settle_pixels(TensorInfo& image, std::int64_t alignment) {
  const Shape& shape = image.shape;
  const std::int64_t pitch = image.strides[shape[3] > 1 ? 3 : shape[2] > 1 ? 2 : 0];
  const Strides even{shape[2] * shape[3] * pitch, 1, shape[3] * pitch, pitch};
  if (pitch >= shape[1] && pitch % alignment == 0 && is_reachable(image) &&
      image.same_layout(image.with_strides(even))) {
    return static_cast<std::int32_t>(std::min(pitch, kMaxIndex));
  }
  image = image.channels_last();
  return static_cast<std::int32_t>(image.shape[1]);
}

Kernel kernel_for_group(const Device& device, const Program& program, const char* name, int items) {
  Kernel kernel(device, program, name);
  require(kernel.max_group() >= items,
          "kernel {} needs {} items in a group, but {} allows it only {}; compile without fusion",
          name, items, device.info().name, kernel.max_group());
  return kernel;
}

}  // namespace weft::opencl::dense
