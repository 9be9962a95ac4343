#include "kernels_neon/dense/factors.hpp"

#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {

Factors<float> float_factors(bool paired, const Device& device) {
  return {
      .format = paired ? "f32 paired" : "f32",
      .gemm = product_kernels(paired, device),
      .pack = [packer = kernels<PackKernels>(device.isa)](
                  const Panel<float>& panel) { packer.pack(panel.weights, panel.to, panel.width); },
      .paired = paired};
}

Factors<float> plain_factors(ConvolutionMethod wanted, const Device& device) {
  Factors<float> factors = float_factors(false, device);
  factors.rounds_least = wanted == ConvolutionMethod::GEMM;
  return factors;
}

}  // namespace weft::cpu
