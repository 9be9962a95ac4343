#include <weft/operators/softmax.hpp>

#include "compute/normalize/batch_norm.hpp"
#include "compute/normalize/slices.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/normalize/slice_function.hpp"

namespace weft::cpu {
namespace {

template <class Kernels, class Parameters>
SliceKernel bind(const char* name, const Parameters& parameters, Isa isa, std::int64_t margin = 0) {
  const auto table = kernels<Kernels>(isa);
  const auto bound = [&](auto kernel) {
    return [=](const SliceBlock& block) { kernel(block, parameters); };
  };
  return {name, bound(table.along_rows), bound(table.down_columns), margin};
}

}  // namespace

template <>
Selection select(const Softmax& softmax, Signature signature, const Device& device) {
  return select_slices(bind<SoftmaxKernels>("softmax", softmax.log, device.isa), softmax.axis,
                       std::move(signature), device.isa);
}

template <>
Selection select(const Lrn& lrn, Signature signature, const Device& device) {
  const auto [below, above] = reach_of(lrn, signature.inputs[0].shape[1]);
  const Response response{below, above, lrn.alpha / static_cast<float>(lrn.size), lrn.bias,
                          -lrn.beta};
  return select_slices(bind<LrnKernels>("lrn", response, device.isa, below + above + 1), 1,
                       std::move(signature), device.isa);
}

template <>
Selection select(const BatchNorm& norm, Signature signature, const Device& device) {
  return select_as_chain(norm, std::move(signature),
                         [&](const Elementwise& chain, Signature spread) {
                           return select(chain, std::move(spread), device);
                         });
}

}  // namespace weft::cpu
