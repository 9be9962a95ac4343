#include "graph/passes/place_runs.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <weft/operators/elementwise.hpp>

#include "graph/builtin_node.hpp"
#include "graph/passes/cost.hpp"
#include "graph/select.hpp"

namespace weft {
namespace {

bool is_free(const NodeRecord& record) { return record.hints.target == TargetHint::DONT_CARE; }

Work work_of(const Network& network, const NodeRecord& record) {
  const Signature signature = network.signature_of(record);
  if (!signature.inputs.empty() && record.node->view(signature.inputs[0])) return {0, 0};
  Work work{record.node->operations(signature), 0};
  for (const TensorInfo& info : signature.inputs) work.bytes += static_cast<double>(info.bytes());
  for (const TensorInfo& info : signature.outputs) work.bytes += static_cast<double>(info.bytes());
  return work;
}

// Opening a device takes long, so a graph that is too small to gain never does.
const opencl::Device* device_worth_trying(const Network& network, const GraphContext& context,
                                          bool data_on_device) {
  double seconds = 0;
  for (const NodeRecord& record : network.nodes) {
    if (is_free(record)) seconds += cpu_seconds(work_of(network, record), context);
    data_on_device = data_on_device || record.hints.target == TargetHint::OPENCL;
  }
  if (!data_on_device && seconds < 2 * kWaitSeconds + kLaunchSeconds) return nullptr;
  return context.opencl_accelerator();
}

class Runs {
 public:
  Runs(const Network& network, const GraphContext& context, const std::vector<ValueId>& on_device)
      : network_(network),
        context_(context),
        device_(context.opencl_device()->info()),
        on_device_(on_device.begin(), on_device.end()),
        producers_(network.producers()),
        leaders_(network.nodes.size()),
        savings_(network.nodes.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (int node = 0; node < std::ssize(network.nodes); ++node) join_with_producers(node);
    for (int node = 0; node < std::ssize(network.nodes); ++node) count_node(node);
    for (const OutputRecord& output : network.outputs) {
      count_border(producers_[output.value], output.value, on_device_.contains(output.value));
    }
  }

  bool is_faster_on_device(int node) { return savings_[leader_of(node)] > 0; }

 private:
  bool is_free_node(int node) const { return node >= 0 && is_free(network_.nodes[node]); }

  int leader_of(int node) {
    while (leaders_[node] != node) node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }

  void join_with_producers(int node) {
    if (!is_free_node(node)) return;
    for (const ValueId id : network_.nodes[node].inputs) {
      if (is_free_node(producers_[id])) leaders_[leader_of(node)] = leader_of(producers_[id]);
    }
  }

  void count_node(int node) {
    const NodeRecord& record = network_.nodes[node];
    bool follows_free_node = false;
    for (const ValueId id : record.inputs) {
      const int producer = producers_[id];
      if (is_free_node(producer)) {
        follows_free_node = true;
        if (!is_free(record)) count_border(producer, id, record.hints.target == TargetHint::OPENCL);
      } else if (network_.values[id].constant == nullptr) {
        count_border(node, id,
                     producer < 0 ? on_device_.contains(id)
                                  : network_.nodes[producer].hints.target == TargetHint::OPENCL);
      }
    }
    if (!is_free(record)) return;
    const Work work = work_of(network_, record);
    const bool will_fuse = follows_free_node && descriptor_of<Elementwise>(*record.node) != nullptr;
    const double launch = work.bytes == 0 || will_fuse ? 0 : kLaunchSeconds;
    savings_[leader_of(node)] +=
        cpu_seconds(work, context_) - opencl_seconds(work, device_) - launch;
  }

  // A tensor that the run of `node` shares with a fixed place crosses once, if they differ.
  void count_border(int node, ValueId id, bool other_side_on_device) {
    if (!is_free_node(node)) return;
    if (!counted_.emplace(leader_of(node), id, other_side_on_device).second) return;
    const double seconds =
        transfer_seconds(static_cast<double>(network_.values[id].bytes()), device_);
    savings_[leader_of(node)] += other_side_on_device ? seconds : -seconds;
  }

  const Network& network_;
  const GraphContext& context_;
  const opencl::DeviceInfo& device_;
  std::set<ValueId> on_device_;
  std::vector<int> producers_;
  std::vector<int> leaders_;     // A union-find forest of the nodes.
  std::vector<double> savings_;  // By leader: the seconds that the device would save.
  std::set<std::tuple<int, ValueId, bool>> counted_;
};

}  // namespace

void place_runs(Network& network, const GraphContext& context,
                const std::vector<ValueId>& on_device) {
  if (std::ranges::none_of(network.nodes, is_free)) return;
  if (device_worth_trying(network, context, !on_device.empty()) != nullptr) {
    for (NodeRecord& record : network.nodes) {
      GraphHints hints = record.hints;
      hints.target = TargetHint::OPENCL;
      if (is_free(record) &&
          !select_for(*record.node, context, hints, network.signature_of(record))) {
        record.hints.target = TargetHint::CPU;
      }
    }
    Runs runs(network, context, on_device);
    for (int node = 0; node < std::ssize(network.nodes); ++node) {
      NodeRecord& record = network.nodes[node];
      if (is_free(record) && runs.is_faster_on_device(node))
        record.hints.target = TargetHint::OPENCL;
    }
  }
  for (NodeRecord& record : network.nodes) {
    if (is_free(record)) record.hints.target = TargetHint::CPU;
  }
}

}  // namespace weft
