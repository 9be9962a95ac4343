#include "compute/quantized/pool.hpp"

#include "compute/quantized/codes.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/pool/banded_pool.hpp"
#include "kernels_neon/pool/byte_kernels.hpp"

namespace weft::cpu {
namespace {

class MeanOfCodes final : public BandedPool {
 public:
  MeanOfCodes(const QuantizedAveragePool& pool, const Signature& signature, Isa isa)
      : BandedPool(as_pool(pool), signature, isa, Form::BYTE_CHANNELS),
        kernel_(kernels<BytePoolKernels>(isa).mean(signature.inputs[0].type)),
        factors_(mean_factors(pool, signature.inputs[0])),
        zero_point_(signature.inputs[0].quantization.zero_point()),
        rounding_(pool.result) {
    cut_bands(0, 0);
  }

 private:
  void pool_band(const Band& band) const override {
    band.for_each_sweep(runs_[1], runs_[2], [&](Sweep sweep, std::int64_t counted) {
      sweep.scale = factors_[counted];
      kernel_(sweep, zero_point_, rounding_);
    });
  }

  MeanKernel kernel_;
  std::vector<float> factors_;
  std::int32_t zero_point_;
  Rounding rounding_;
};

}  // namespace

template <>
Selection select(const QuantizedAveragePool& pool, Signature signature, const Device& device) {
  ask_for_adjacent_lanes(signature, false);
  return {.kernel = "byte pool",
          .signature = std::move(signature),
          .make = [pool, isa = device.isa](const Signature& accepted) {
            return std::make_unique<MeanOfCodes>(pool, accepted, isa);
          }};
}

}  // namespace weft::cpu
