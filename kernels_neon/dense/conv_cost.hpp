#pragma once

#include <optional>

#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/winograd.hpp"

namespace weft::cpu {

// The estimated time of the product over the windows if paired, over its plain time; 1 where it
// cannot be, or that would not pay.
double gemm_time_share(const ConvGeometry& conv, const Device& device);

// The Winograd form that is estimated to be fastest, if any applies. Unless `forced`, it must also
// beat the plain product. The choice depends on shapes and cache sizes only.
std::optional<WinogradPlan> choose_winograd(const ConvGeometry& conv, bool forced, bool in_bfloat16,
                                            const Device& device);

}  // namespace weft::cpu
