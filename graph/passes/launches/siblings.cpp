// Convolutions that do not depend on each other. The later ones move up to the first.
#include <algorithm>

#include "graph/passes/launches/merger.hpp"

namespace weft {
namespace {

// Moving a node keeps its result in memory for longer, so it does not move far.
constexpr std::size_t kReach = 12;

class Siblings {
 public:
  explicit Siblings(Merger& merger)
      : merger_(merger),
        nodes_(merger.network().nodes),
        is_done_(nodes_.size()),
        is_ready_(merger.network().values.size(), true) {
    for (const NodeRecord& record : nodes_) {
      for (const ValueId id : record.outputs) is_ready_[id] = false;
    }
  }

  LargeVector<NodeRecord> in_new_order() {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].node == nullptr || is_done_[index]) continue;
      if (merger_.conv(&nodes_[index]) != nullptr) gather_at(index);
      emit(nodes_[index]);
    }
    return std::move(order_);
  }

 private:
  void emit(const NodeRecord& record) {
    is_done_[&record - nodes_.data()] = true;
    for (const ValueId id : record.outputs) is_ready_[id] = true;
    order_.push_back(record);
  }

  bool are_ready(std::span<const ValueId> ids) const {
    return std::ranges::all_of(ids, [&](ValueId id) { return is_ready_[id]; });
  }

  // A pool that a convolution waits for may move up with it.
  bool can_run(const NodeRecord& conv) const {
    const NodeRecord* source = merger_.producer(conv.inputs[0]);
    return are_ready(conv.inputs) ||
           (merger_.as<Pool>(source) != nullptr && are_ready(source->inputs) &&
            are_ready(std::span(conv.inputs).subspan(1)));
  }

  void gather_at(std::size_t first) {
    std::vector records{&nodes_[first]};
    std::vector members{merger_.member(nodes_[first])};
    std::optional<opencl::dense::Fusion> fusion;
    for (std::size_t next = first + 1; next < std::min(first + kReach, nodes_.size()); ++next) {
      if (merger_.conv(&nodes_[next]) == nullptr || !can_run(nodes_[next])) continue;
      members.push_back(merger_.member(nodes_[next]));
      if (auto larger = opencl::dense::fuse_siblings(members, merger_.device())) {
        fusion = std::move(larger);
        records.push_back(&nodes_[next]);
      } else {
        members.pop_back();
      }
    }
    if (!fusion) return;

    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    for (const NodeRecord* record : records) {
      if (!is_ready_[record->inputs[0]]) emit(*merger_.producer(record->inputs[0]));
      inputs.insert(inputs.end(), record->inputs.begin(), record->inputs.end());
      outputs.push_back(record->outputs[0]);
    }
    merger_.merge(records, nodes_[first], *std::move(fusion), inputs, outputs);
  }

  Merger& merger_;
  LargeVector<NodeRecord>& nodes_;
  std::vector<bool> is_done_;   // By node.
  std::vector<bool> is_ready_;  // By value.
  LargeVector<NodeRecord> order_;
};

}  // namespace

void fuse_siblings(Merger& merger) { merger.network().nodes = Siblings(merger).in_new_order(); }

}  // namespace weft
