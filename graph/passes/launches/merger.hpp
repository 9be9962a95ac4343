// What the passes of this folder share: finding nodes on the device, and merging them.
#pragma once

#include "graph/builtin_node.hpp"
#include "graph/passes/launches/fuse_launches.hpp"
#include "kernels_cl/dense/fusion.hpp"

namespace weft {

// It sees the network as it was when it was made, less the nodes that it has merged.
class Merger {
 public:
  Merger(Network& network, const opencl::Device& device);

  Network& network() const { return network_; }
  const opencl::Device& device() const { return device_; }

  // The descriptor of a node that is an `Op` on OpenCL. The node may be null.
  template <class Op>
  static const Op* as(const NodeRecord* record) {
    return record && record->node && record->hints.target == TargetHint::OPENCL
               ? descriptor_of<Op>(*record->node)
               : nullptr;
  }

  // Null for an input or a constant.
  NodeRecord* producer(ValueId id) const;
  // The same, if the value has only one use.
  NodeRecord* private_producer(ValueId id) const { return uses(id) == 1 ? producer(id) : nullptr; }
  // The node that has the only use of a value, if there is one.
  NodeRecord* sole_reader(ValueId id) const;
  int uses(ValueId id) const { return uses_[id]; }
  const std::vector<NodeRecord*>& readers(ValueId id) const { return readers_[id]; }

  // Whether the node is the mean over the pixels of an image.
  bool is_global_mean(const NodeRecord* record) const;
  // Of a convolution.
  opencl::dense::Member member(const NodeRecord& record) const;

  // Replaces `members` by one node, which stands where the member `at` does.
  void merge(const std::vector<NodeRecord*>& members, NodeRecord& at, opencl::dense::Fusion fusion,
             std::vector<ValueId> inputs, std::vector<ValueId> outputs);

 private:
  Network& network_;
  const opencl::Device& device_;
  std::vector<int> uses_;
  std::vector<int> producers_;
  std::vector<std::vector<NodeRecord*>> readers_;
};

// The pool or grouped convolution that alone reads a value, if there is one.
NodeRecord* window_after(const Merger& merger, ValueId id);

// What shuffles the channels of a convolution with those of a partner.
struct ShuffleNodes {
  ValueId partner;
  std::vector<NodeRecord*> nodes;
};

std::optional<ShuffleNodes> shuffle_after(const Merger& merger, const NodeRecord& conv);

// Each looks at what starts or ends with one node.
void fuse_block(Merger& merger, NodeRecord& expand, const LaunchFusions& fusions);
void fuse_sequel(Merger& merger, NodeRecord& conv, const LaunchFusions& fusions);
void fuse_excitation(Merger& merger, NodeRecord& product);
void fuse_shuffle(Merger& merger, NodeRecord& conv);

// It reorders the nodes, which ends the merger's use.
void fuse_siblings(Merger& merger);

}  // namespace weft
