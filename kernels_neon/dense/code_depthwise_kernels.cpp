#include "kernels_neon/dense/depthwise_tile.hpp"

namespace weft::cpu {

template <>
DepthwiseKernels<Code> kernels_for<DepthwiseKernels<Code>, WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA::depthwise;
  return {kLines, kPixels, convolve<Code>};
}

}  // namespace weft::cpu
