// The implicit product of codes for small images, less most taps that meet the padding.
#pragma once

#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/gemm.hpp"

namespace weft::cpu {

// `windows` is the layout of the convolution's loader.
bool skipping_borders_pays(const ConvGeometry& conv, const ILoaderOf<Code>::Layout& windows,
                           const Factors<Code>& factors);

// Only where that pays.
std::unique_ptr<const IEngineOf<Code>> make_border_engine(
    const ConvGeometry& conv, std::unique_ptr<const ILoaderOf<Code>> loader,
    const Factors<Code>& factors, const Device& device);

}  // namespace weft::cpu
