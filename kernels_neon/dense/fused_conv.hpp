// A float32 convolution over two axes that does some of its neighbours' work.
#pragma once

#include <weft/cpu_target.hpp>
#include <weft/operators/conv.hpp>

namespace weft::cpu {

// Further inputs and outputs follow the convolution's own.
enum class ConvFusion : std::uint8_t {
  NONE,
  // Pointwise, on one image. Each channel is first multiplied by its gate, an input [1, C, 1, 1].
  GATED,
  // Another output takes the channels of a partner, which is an input, and its own in turn.
  SHUFFLED,
  // Depthwise. Another output, [N, C, H, 1], is the mean of each line.
  AVERAGED,
};

// Whether the convolution with this, its own signature can take on `fusion`.
bool can_fuse(const Conv& conv, ConvFusion fusion, const Signature& signature);

Selection select_fused(const Conv& conv, ConvFusion fusion, Signature signature,
                       const Device& device);

}  // namespace weft::cpu
