#pragma once

#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dense/winograd_kernels.hpp"

namespace weft::cpu {

// Whether `form` can compute `conv`.
bool winograd_applies(const WinogradForm& form, const ConvGeometry& conv);

// The tiles of all images, in the blocks that go through all three steps together.
RowBlocks winograd_blocks(const WinogradForm& form, const ConvGeometry& conv, const Device& device);

// The input has adjacent channels.
std::unique_ptr<const IEngine> make_winograd_engine(const WinogradForm& form,
                                                    const ConvGeometry& conv, const Device& device);

}  // namespace weft::cpu
