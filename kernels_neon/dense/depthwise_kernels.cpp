#include "kernels_neon/dense/depthwise_tile.hpp"

namespace weft::cpu {

template <>
DepthwiseKernels<float> kernels_for<DepthwiseKernels<float>, WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA::depthwise;
  return {kLines, kPixels, convolve<float>};
}

}  // namespace weft::cpu
