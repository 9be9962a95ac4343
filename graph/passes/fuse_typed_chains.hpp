#pragma once

#include "graph/network.hpp"

namespace weft {

// On the CPU, merges typed element-wise nodes with each other and with float chains.
void fuse_typed_chains(Network& network, const GraphContext& context);

// How typed nodes bring that pass with them, so that only programs that have one link its kernels.
class ITypedNode {
 public:
  // Runs the pass if the network has such a node.
  static void fuse_any_in(Network& network, const GraphContext& context) {
    for (const NodeRecord& record : network.nodes) {
      const auto* typed = dynamic_cast<const ITypedNode*>(record.node.get());
      if (typed != nullptr) return typed->pass()(network, context);
    }
  }

 protected:
  ~ITypedNode() = default;

 private:
  using Pass = void (*)(Network&, const GraphContext&);
  virtual Pass pass() const { return fuse_typed_chains; }
};

}  // namespace weft
