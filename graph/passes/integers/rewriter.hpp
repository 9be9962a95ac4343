// Rebuilds a network's list of nodes. Integer nodes are emitted beside the float ones that they
// stand for, and whatever nothing reads in the end is pruned. So an attempt that fails needs no
// undoing, and a tap still sees the floats that it asked for.
#pragma once

#include <map>

#include "graph/builtin_node.hpp"
#include "graph/constant_pool.hpp"
#include "graph/network.hpp"

namespace weft::integers {

using Ids = std::vector<ValueId>;
using MaybeId = std::optional<ValueId>;

class Rewriter {
 public:
  Rewriter(Network& network, const GraphContext& context, ConstantPool& pool);

  // The nodes as they were.
  const LargeVector<NodeRecord>& originals() const { return originals_; }
  // The one of them that gives the value, or null.
  const NodeRecord* producer_of(ValueId id) const;
  // Taps do not count.
  bool has_one_reader(ValueId id) const { return readers_[id] == 1; }
  Operand value(ValueId id) const { return network_.values[id]; }
  std::vector<Operand> operands_of(const NodeRecord& record) const {
    return network_.operands_of(record);
  }

  // Each original node is either kept, or has its one result replaced.
  void keep(NodeRecord record);
  void replace(const NodeRecord& record, ValueId result);
  // What stands for an original value now.
  ValueId successor_of(ValueId id) const {
    return successors_.contains(id) ? successors_.at(id) : id;
  }

  // Adds a node with the names and hints of `origin`. Gives nothing if it rejects its inputs, or
  // the CPU has no kernel for it.
  MaybeId emit(const NodeRecord& origin, std::shared_ptr<const INode> node, Ids inputs);
  // The emitted node that gives the value, or null; it moves when another is added.
  const NodeRecord* emitter_of(ValueId id) const;
  // Says that the emitted node which gives `result` does the work of `later` too.
  void take_in(ValueId result, const NodeRecord& later);

  // An original tensor of codes, as it is now and with this `Quantization`.
  ValueId labelled(ValueId id, const Quantization& quantization, const NodeRecord& reader);
  // Plans share it, and so its packed forms, with any other over the same memory.
  ValueId add_constant(const Tensor& tensor);

  // Gives the constants that were added.
  std::vector<SharedConstant> finish();

 private:
  void add_relabel(const NodeRecord& origin, ValueId from, ValueId to);
  void push(NodeRecord record);

  Network& network_;
  const GraphContext& context_;
  ConstantPool& pool_;
  std::vector<int> producers_;
  std::vector<int> readers_;
  LargeVector<NodeRecord> originals_;
  std::map<ValueId, ValueId> successors_;
  std::map<ValueId, std::size_t> emitters_;       // The index of each emitted value's node.
  std::multimap<ValueId, ValueId> relabellings_;  // The same codes with other labels.
  std::vector<SharedConstant> constants_;
};

}  // namespace weft::integers
