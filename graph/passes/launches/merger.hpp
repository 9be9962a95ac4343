// What the passes of this folder share: finding nodes on the device, and merging them.
#pragma once

#include "graph/passes/launches/fuse_launches.hpp"
#include "graph/passes/node_merger.hpp"
#include "kernels_cl/dense/fusion.hpp"

namespace weft {

class Merger : public NodeMerger {
 public:
  Merger(Network& network, const opencl::Device& device)
      : NodeMerger(network, TargetHint::OPENCL), device_(device) {}

  const opencl::Device& device() const { return device_; }

  // The geometry of a convolution of floats or of codes; null for any other node.
  const Conv* conv(const NodeRecord* record) const;
  // Of such a convolution.
  opencl::dense::Member member(const NodeRecord& record) const;

  // Replaces `members` by one node, which stands where the member `at` does.
  void merge(const std::vector<NodeRecord*>& members, NodeRecord& at, opencl::dense::Fusion fusion,
             std::vector<ValueId> inputs, std::vector<ValueId> outputs) const;

 private:
  const opencl::Device& device_;
};

// The pool or grouped convolution that alone reads a value, if there is one.
NodeRecord* window_after(const Merger& merger, ValueId id);

// Each looks at what starts or ends with one node.
void fuse_block(Merger& merger, NodeRecord& expand, const LaunchFusions& fusions);
void fuse_sequel(Merger& merger, NodeRecord& conv, const LaunchFusions& fusions);
void fuse_excitation(Merger& merger, NodeRecord& product);
void fuse_shuffle(Merger& merger, NodeRecord& conv);

// It reorders the nodes, which ends the merger's use.
void fuse_siblings(Merger& merger);

}  // namespace weft
