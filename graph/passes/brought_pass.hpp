// A pass that comes with the nodes that it works on, so that only programs that build such a node
// link it and its kernels.
#pragma once

#include "graph/network.hpp"

namespace weft {

using Pass = void (*)(Network&, const GraphContext&);

// Here `Brought` is only a name: nothing refers to its code.
template <Pass Brought>
class IBrings {
 public:
  virtual Pass pass() const = 0;

 protected:
  ~IBrings() = default;
};

// A base for those nodes.
template <Pass Brought>
class Brings : public IBrings<Brought> {
 public:
  Pass pass() const final { return Brought; }

 protected:
  ~Brings() = default;
};

template <Pass Brought>
void run_if_brought(Network& network, const GraphContext& context) {
  for (const NodeRecord& record : network.nodes) {
    const auto* bringer = dynamic_cast<const IBrings<Brought>*>(record.node.get());
    if (bringer != nullptr) return bringer->pass()(network, context);
  }
}

}  // namespace weft
