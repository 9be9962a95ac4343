// A convolution whose channels are shuffled with those of another tensor as they are stored.
#include "kernels_cl/dense/members.hpp"
#include "kernels_cl/dense/select.hpp"

namespace weft::opencl::dense {
namespace {

// The partner takes the place of a residual, and y that of a tensor with half of its channels.
Problem interleaving_problem(Conv conv, Signature& signature) {
  settle_pixels(signature.inputs.back());
  settle_pixels(signature.outputs[0]);
  Signature own = signature;
  own.outputs[0].shape[1] /= 2;
  conv.epilogue.residual = true;
  Problem problem = settled_problem(conv, own);
  problem.interleaves = true;
  signature.inputs = own.inputs;
  return problem;
}

}  // namespace

std::optional<Fusion> fuse_interleaving(const Member& member, const Device& device) {
  const std::optional<Problem> alone = plain_problem(member);
  const auto estimate = alone ? estimate_alone(*alone, device) : std::nullopt;
  Shape both = member.signature.outputs[0].shape;
  both[1] *= 2;
  if (!estimate || estimate->schedule.splits > 1 || both.product() > kMaxIndex) return std::nullopt;
  const auto select = [conv = member.conv, schedule = estimate->schedule,
                       &device](Signature signature) {
    const Problem problem = interleaving_problem(conv, signature);
    return fused_selection(problem, schedule, "shuffle", std::move(signature), device);
  };
  return Fusion{{{alone->type, both}}, select};
}

}  // namespace weft::opencl::dense
