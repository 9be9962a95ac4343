#include "graph/inspect/report_node.hpp"

namespace weft {
namespace {

class ReportNode final : public INode {
 public:
  ReportNode(std::shared_ptr<const DebugSink> sink, int guid, std::string name, int slot)
      : sink_(std::move(sink)), guid_(guid), name_(std::move(name)), slot_(slot) {}

  Description describe() const override { return {"report", name_}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<ReportNode>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands /*inputs*/) const override { return {}; }

  // Sinks read host memory.
  TargetHint override_target_hint(TargetHint hint) const override {
    return hint == TargetHint::REFERENCE ? hint : TargetHint::CPU;
  }

  Selection select_kernel(const GraphContext& /*context*/, const GraphHints& /*hints*/,
                          Signature signature) const override {
    return select_plain_loops(std::move(signature),
                              [node = *this](Views inputs, Views /*outputs*/) {
                                (*node.sink_)({node.guid_, node.name_, node.slot_, inputs[0]});
                              });
  }

 private:
  std::shared_ptr<const DebugSink> sink_;
  int guid_;
  std::string name_;
  int slot_;
};

}  // namespace

std::unique_ptr<INode> make_report_node(std::shared_ptr<const DebugSink> sink, int guid,
                                        std::string name, int slot) {
  return std::make_unique<ReportNode>(std::move(sink), guid, std::move(name), slot);
}

}  // namespace weft
