// What the passes that merge whole blocks share: finding nodes on one target, and replacing them.
#pragma once

#include "graph/builtin_node.hpp"
#include "graph/network.hpp"

namespace weft {

// What shuffles the channels of a convolution with those of a partner.
struct ShuffleNodes {
  ValueId partner;
  std::vector<NodeRecord*> nodes;
};

// It sees the network as it was when it was made, less the nodes that it has merged.
class NodeMerger {
 public:
  NodeMerger(Network& network, TargetHint target);

  Network& network() const { return network_; }

  // The descriptor of a node that is an `Op` on the target. The node may be null.
  template <class Op>
  const Op* as(const NodeRecord* record) const {
    return record && record->node && record->hints.target == target_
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
  // Whether it multiplies its two inputs, and no more.
  bool is_product(const NodeRecord* record) const;
  // concat(partner, conv) > reshape > transpose > reshape, which takes the channels of both in
  // turn.
  std::optional<ShuffleNodes> shuffle_after(const NodeRecord& conv) const;

  double operations_of(const std::vector<NodeRecord*>& members) const;
  // Replaces `members` by `node`, which stands where the member `at` does.
  static void replace(const std::vector<NodeRecord*>& members, NodeRecord& at,
                      std::shared_ptr<const INode> node, std::vector<ValueId> inputs,
                      std::vector<ValueId> outputs);

 private:
  Network& network_;
  TargetHint target_;
  std::vector<int> uses_;
  std::vector<int> producers_;
  std::vector<std::vector<NodeRecord*>> readers_;
};

}  // namespace weft
