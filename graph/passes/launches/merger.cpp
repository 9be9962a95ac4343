#include "graph/passes/launches/merger.hpp"

#include <algorithm>

#include "compute/reduce/reduce.hpp"
#include "graph/fused_names.hpp"

namespace weft {
namespace {

// It holds for the shapes of one plan, and on OpenCL.
class MergedNode final : public BuiltinNode {
 public:
  MergedNode(opencl::dense::Fusion fusion, double operations)
      : fusion_(std::move(fusion)), operations_(operations) {}

  Description describe() const override { return {"merged"}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<MergedNode>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands /*inputs*/) const override {
    return fusion_.outputs;
  }
  Selection select_kernel(const GraphContext& /*context*/, const GraphHints& /*hints*/,
                          Signature signature) const override {
    return fusion_.select(std::move(signature));
  }
  double operations(const Signature& /*signature*/) const override { return operations_; }

  const void* descriptor(const std::type_info& /*type*/) const override { return nullptr; }
  std::unique_ptr<INode> with_descriptor(const void* /*other*/) const override { return clone(); }

 private:
  opencl::dense::Fusion fusion_;
  double operations_;
};

}  // namespace

Merger::Merger(Network& network, const opencl::Device& device)
    : network_(network),
      device_(device),
      uses_(network.use_counts()),
      producers_(network.producers()),
      readers_(network.values.size()) {
  for (NodeRecord& record : network.nodes) {
    for (const ValueId id : record.inputs) readers_[id].push_back(&record);
  }
}

NodeRecord* Merger::producer(ValueId id) const {
  return producers_[id] < 0 ? nullptr : &network_.nodes[producers_[id]];
}

bool Merger::is_global_mean(const NodeRecord* record) const {
  const Reduce* reduce = as<Reduce>(record);
  return reduce != nullptr && reduce->kind == Reduction::MEAN &&
         network_.values[record->inputs[0]].rank() == 4 &&
         reduce::reduced_axes(*reduce, 4) == 0b1100;
}

opencl::dense::Member Merger::member(const NodeRecord& record) const {
  return {*as<Conv>(&record), network_.signature_of(record)};
}

void Merger::merge(const std::vector<NodeRecord*>& members, NodeRecord& at,
                   opencl::dense::Fusion fusion, std::vector<ValueId> inputs,
                   std::vector<ValueId> outputs) {
  NodeRecord merged{nullptr, std::move(inputs), std::move(outputs), members.back()->guid, {},
                    {},      at.hints};
  double operations = 0;
  for (NodeRecord* member : members) {
    operations += member->node->operations(network_.signature_of(*member));
    if (!merged.names.empty()) prepend_names(merged.names, member->names);
    merged.names = member->names;
    merged.operators.insert(merged.operators.end(), member->operators.begin(),
                            member->operators.end());
    if (merged.note.find(member->note) == std::string::npos) merged.add_note(member->note);
    member->node = nullptr;
  }
  merged.node = std::make_shared<MergedNode>(std::move(fusion), operations);
  at = std::move(merged);
}

}  // namespace weft
