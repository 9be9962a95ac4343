#pragma once

#include <optional>

#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/winograd_kernels.hpp"

namespace weft::cpu {

// The Winograd form that is estimated to be fastest, if any applies. Unless `forced`, it must also
// beat the plain product. The choice depends on shapes and cache sizes only.
std::optional<WinogradForm> choose_winograd(const ConvGeometry& conv, bool forced,
                                            const Device& device);

}  // namespace weft::cpu
