#include "compute/quantized/pool.hpp"

#include <cstring>

#include "code_rounding.cl.hpp"
#include "compute/quantized/codes.hpp"
#include "kernels_cl/pool/direct_pool.hpp"
#include "kernels_cl/upload.hpp"
#include "lanes.cl.hpp"
#include "pool.cl.hpp"

namespace weft::opencl {
namespace {

// `Mean` of pool.cl, and the factors after it.
Memory upload_mean(const QuantizedAveragePool& pool, const TensorInfo& x, const Device& device) {
  const struct {
    Rounding rounding;
    std::int32_t zero_point;
  } mean{Rounding(pool.result), x.quantization.zero_point()};
  std::vector<float> words = mean_factors(pool, x);
  words.insert(words.begin(), sizeof mean / sizeof(float), 0);
  std::memcpy(words.data(), &mean, sizeof mean);
  return upload(words, device);
}

}  // namespace

template <>
Selection select(const QuantizedAveragePool& pool, Signature signature, const Device& device) {
  if (std::string refusal = direct_pool_refusal(as_pool(pool), signature); !refusal.empty()) {
    return {refusal};
  }
  return {.kernel = "direct pool",
          .signature = std::move(signature),
          .make = [pool, &device](const Signature& accepted) {
            return direct_pool(as_pool(pool), accepted, device,
                               Program{kLanesCl, kCodeRoundingCl, kPoolCl}.define("GIVES_CODES", 1),
                               upload_mean(pool, accepted.inputs[0], device));
          }};
}

}  // namespace weft::opencl
