#pragma once

#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/gemm.hpp"

namespace weft::cpu {

// Presents the windows of a convolution as the rows of a matrix. The input has adjacent channels,
// or else adjacent pixels and row-major weights.
template <class T>
std::unique_ptr<const ILoaderOf<T>> make_window_loader(const ConvGeometry& conv,
                                                       const RowForm<T>& form,
                                                       const Device& device);

}  // namespace weft::cpu
