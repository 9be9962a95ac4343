#include <algorithm>

#include <weft/debug.hpp>
#include <weft/operators/copy.hpp>

#include "compute/message.hpp"
#include "graph/graph_state.hpp"
#include "graph/inspect/report_node.hpp"

namespace weft {
namespace {

// The identity, as a view on whichever target it is placed. A report node reads its result.
class DebugNode final : public INode {
 public:
  Description describe() const override { return {"debug"}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<DebugNode>(); }
  std::vector<TensorInfo> infer_outputs(Operands inputs) const override {
    return infer(Copy{}, inputs);
  }
  Selection select_kernel(const GraphContext& context, const GraphHints& hints,
                          Signature signature) const override {
    return make_node(Copy{})->select_kernel(context, hints, std::move(signature));
  }
  std::optional<View> view(const TensorInfo& input) const override { return View{input.strides}; }
};

struct Origin {
  int guid;
  std::string name;
  int slot;
};

Origin origin_of(GraphState& graph, ValueId id) {
  if (const NodeRecord* record = graph.producer_of(id)) {
    const auto slot = std::ranges::find(record->outputs, id) - record->outputs.begin();
    return {record->guid, record->names.front(), static_cast<int>(slot)};
  }
  const InputRecord& input = *std::ranges::find(graph.network.inputs, id, &InputRecord::value);
  return {input.guid, input.port.name, 0};
}

}  // namespace

Value debug(const Value& x, DebugSink sink, const DebugLabel& label) {
  GraphState* graph = GraphState::of(x);
  require(graph != nullptr, "debug: the value belongs to no graph; expected an input or a result");
  require(sink != nullptr, "debug: the sink is empty");
  const Origin origin = origin_of(*graph, graph->id_of(x));
  Value passed = add_node(std::make_unique<DebugNode>(), {x}).front();
  add_node(make_report_node(std::make_shared<const DebugSink>(std::move(sink)), origin.guid,
                            label.layer_name.empty() ? origin.name : label.layer_name,
                            label.slot.value_or(origin.slot)),
           {passed});
  return passed;
}

}  // namespace weft
