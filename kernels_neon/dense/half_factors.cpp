#include "kernels_neon/dense/half_factors.hpp"

#include "compute/half.hpp"
#include "kernels_neon/dense/narrow_panel.hpp"
#include "kernels_neon/extensions.hpp"

namespace weft::cpu {
namespace {

std::optional<NarrowKernels<float>> kernels_of(Precision precision, const Device& device) {
  using Kernels = NarrowKernels<float>;
  if (precision == Precision::BF16) return extended_kernels<Kernels, Extension::BF16>(device);
  if (precision == Precision::F16) return extended_kernels<Kernels, Extension::FP16>(device);
  return std::nullopt;
}

}  // namespace

std::optional<Factors<float>> half_factors(Precision precision, std::int64_t channels,
                                           const Device& device) {
  const auto kernels = kernels_of(precision, device);
  if (!kernels || channels < kernels->dot.elements) return std::nullopt;
  const auto pack = [precision, dot = kernels->dot](const Panel<float>& panel) {
    const NarrowPanel<std::uint16_t> packed(panel, dot, 1);
    for (std::int64_t column = 0; column < panel.weights.columns; ++column) {
      packed.write(panel, column, [precision](float weight) {
        return precision == Precision::BF16 ? to_bfloat16(weight).bits : to_half(weight).bits;
      });
    }
  };
  return Factors<float>{
      .format = kernels->dot.name,
      .gemm = kernels->gemm,
      .pack = pack,
      .rows = {kernels->dot.element_bytes, kernels->dot.elements, kernels->convert}};
}

Precision precision_for(const Signature& signature) {
  return signature.inputs[0].type == DataType::BF16 ? Precision::BF16 : signature.precision;
}

}  // namespace weft::cpu
