// The factors of products in 16-bit floats. Tensors stay float32: weights are rounded as they are
// packed, and rows as a block is loaded.
#pragma once

#include <optional>

#include "kernels_neon/dense/factors.hpp"

namespace weft::cpu {

// Nothing unless the device has instructions for `precision`, and runs of this many channels fill
// them. Their `format` is the name of the dot step.
std::optional<Factors<float>> half_factors(Precision precision, std::int64_t channels,
                                           const Device& device);

// Factors that are bfloat16 already lose nothing in products of that type.
Precision precision_for(const Signature& signature);

}  // namespace weft::cpu
