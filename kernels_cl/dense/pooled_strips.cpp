// A convolution in strips that stores only the largest of each 2x2 pixels; see mma_strips.cl.
#include <utility>

#include "compute/pool/pool.hpp"
#include "kernels_cl/dense/members.hpp"
#include "kernels_cl/dense/mma_costs.hpp"
#include "kernels_cl/dense/select.hpp"
#include "kernels_cl/dense/trial.hpp"

namespace weft::opencl::dense {
namespace {

bool halves_the_image(const Pool& pool, const Shape& image) {
  const Window window = pool_window(pool, image);
  return pool.kind == PoolKind::MAX && window.size == Dims{2, 2} && window.stride == Dims{2, 2} &&
         window.dilation == Dims{1, 1} && window.before == Dims{0, 0} &&
         window.output == Dims{image[2] / 2, image[3] / 2} && window.output.product() > 0;
}

}  // namespace

std::optional<Fusion> fuse_pooled_strips(const Member& member, const Pool& pool,
                                         const Device& device) {
  const TensorInfo& between = member.signature.outputs[0];
  const Shape& shape = between.shape;
  std::optional<Problem> problem = plain_problem(member);
  if (!problem || problem->coding || !problem->activation.steps.empty() ||
      !halves_the_image(pool, shape)) {
    return std::nullopt;
  }
  const std::optional<MmaEstimate> alone = estimate_alone(*problem, device);
  problem->pool = 2;
  const std::optional<MmaEstimate> pooled = mma_estimate_for({&*problem, 1}, device.info());
  const TensorInfo y(between.type, {shape[0], shape[1], shape[2] / 2, shape[3] / 2});
  if (!alone || !pooled ||
      pooled->cycles >=
          alone->cycles + step_cycles(between.bytes() + y.bytes(), 0, device.info()) ||
      !passes_trial(*problem, pooled->schedule.tile, device)) {
    return std::nullopt;
  }
  const auto select = [conv = member.conv, between, schedule = pooled->schedule,
                       &device](Signature signature) {
    // Both have dense pixels, so the kernel finds the same pitch.
    const TensorInfo halved = std::exchange(signature.outputs[0], between.channels_last());
    signature.inputs[0].lay_out_as(signature.inputs[0].channels_last());
    Problem settled = settled_problem(conv, signature);
    settled.pool = 2;
    signature.outputs[0] = halved.channels_last();
    return fused_selection(settled, schedule, "max pool", std::move(signature), device);
  };
  return Fusion{{y}, select};
}

}  // namespace weft::opencl::dense
