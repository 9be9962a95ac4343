#pragma once

#include "graph/network.hpp"

namespace weft {

// Lets convolutions on the CPU take in the scaling and the mean of squeeze-and-excite, and channel
// shuffles.
void fuse_convolutions(Network& network, const GraphContext& context);

// That pass comes with the convolution's node, so that only programs that have one link its
// kernels.
class IConvolutionNode {
 public:
  virtual decltype(&fuse_convolutions) pass() const = 0;

  // Runs it, if the network has such a node.
  static void fuse_all(Network& network, const GraphContext& context) {
    for (const NodeRecord& record : network.nodes) {
      if (const auto* conv = dynamic_cast<const IConvolutionNode*>(record.node.get()))
        return conv->pass()(network, context);
    }
  }

 protected:
  ~IConvolutionNode() = default;
};

}  // namespace weft
