// A pass that comes with the nodes that it works on, so that only programs that build such a node
// link it and its kernels.
#pragma once

#include "graph/network.hpp"

namespace weft {

// Here `Brought` is only a name: nothing refers to its code.
template <auto Brought>
class IBrings {
 public:
  virtual decltype(Brought) pass() const = 0;

 protected:
  ~IBrings() = default;
};

// A base for those nodes.
template <auto Brought>
class Brings : public IBrings<Brought> {
 public:
  decltype(Brought) pass() const final { return Brought; }

 protected:
  ~Brings() = default;
};

template <auto Brought, class Argument>
void run_if_brought(Network& network, Argument& argument) {
  for (const NodeRecord& record : network.nodes) {
    const auto* bringer = dynamic_cast<const IBrings<Brought>*>(record.node.get());
    if (bringer != nullptr) return bringer->pass()(network, argument);
  }
}

}  // namespace weft
