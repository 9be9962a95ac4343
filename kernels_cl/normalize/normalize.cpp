#include <weft/operators/softmax.hpp>

#include "compute/elementwise/broadcast.hpp"
#include "compute/normalize/batch_norm.hpp"
#include "compute/normalize/slices.hpp"
#include "kernels_cl/first_refusal.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/narrow.hpp"
#include "kernels_cl/normalize/team.hpp"
#include "lrn.cl.hpp"
#include "softmax.cl.hpp"
#include "team.cl.hpp"

namespace weft::opencl {
namespace {

class TeamSoftmax final : public IFunction {
 public:
  TeamSoftmax(const Softmax& softmax, const TensorInfo& input, const Device& device)
      : kernel_(device, Program{kTeamCl, kSoftmaxCl}.define_storage("T", input.type), "softmax"),
        slices_(slices_along(input, softmax.axis)),
        teams_(slices_.length, slices_.inner, device, kernel_),
        log_(softmax.log) {}

  void run(const Invocation& call) override {
    const std::int64_t count = slices_.outer * slices_.inner;
    kernel_.launch(call, teams_.grid(count), call.inputs[0], call.outputs[0], narrow(count),
                   narrow(slices_.length), narrow(slices_.inner), teams_.size, log_);
  }

 private:
  Kernel kernel_;
  Slices slices_;
  Teams teams_;
  std::int32_t log_;
};

class DirectLrn final : public IFunction {
 public:
  DirectLrn(const Lrn& lrn, const TensorInfo& input, const Device& device)
      : kernel_(device, Program{kLrnCl}.define_storage("T", input.type), "lrn"),
        slices_(slices_along(input, 1)),
        lrn_(lrn) {}

  void run(const Invocation& call) override {
    const auto [outer, channels, inner] = slices_;
    const auto [below, above] = reach_of(lrn_, channels);
    const std::int64_t count = outer * channels * inner;
    kernel_.launch(call, item_each(kernel_, count, kLargeGroup), call.inputs[0], call.outputs[0],
                   narrow(count), narrow(channels), narrow(inner), narrow(below), narrow(above),
                   lrn_.alpha / static_cast<float>(lrn_.size), lrn_.bias, -lrn_.beta);
  }

 private:
  Kernel kernel_;
  Slices slices_;
  Lrn lrn_;
};

template <class Function, class Op>
Selection select_slices(const char* name, const Op& op, Signature signature, const Device& device) {
  const std::string refusal =
      first_refusal({float_lanes_refusal(signature), item_count_refusal(signature.outputs[0])});
  if (!refusal.empty()) return {refusal};
  ask_for_one_dense_layout(signature);
  return {.kernel = name,
          .signature = std::move(signature),
          .make = [op, &device](const Signature& accepted) {
            return std::make_unique<Function>(op, accepted.inputs[0], device);
          }};
}

}  // namespace

template <>
Selection select(const Softmax& softmax, Signature signature, const Device& device) {
  return select_slices<TeamSoftmax>("team softmax", softmax, std::move(signature), device);
}

template <>
Selection select(const Lrn& lrn, Signature signature, const Device& device) {
  return select_slices<DirectLrn>("direct lrn", lrn, std::move(signature), device);
}

template <>
Selection select(const BatchNorm& norm, Signature signature, const Device& device) {
  return select_as_chain(norm, std::move(signature),
                         [&](const Elementwise& chain, Signature spread) {
                           return select(chain, std::move(spread), device);
                         });
}

}  // namespace weft::opencl
