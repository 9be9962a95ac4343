#include <weft/layer.hpp>
#include <weft/state.hpp>

#include "compute/message.hpp"
#include "graph/run/session_state.hpp"

namespace weft {
namespace {

class Access final : public StateFunction {
 public:
  Access(States::Key key, std::size_t bytes) : key_(std::move(key)), bytes_(bytes) {}

  void run(const Invocation& call) override {
    if (call.outputs.empty()) return states->write(key_, {call.inputs[0].as<std::byte>(), bytes_});
    states->read(key_, {call.outputs[0].as<std::byte>(), bytes_});
  }

 private:
  States::Key key_;
  std::size_t bytes_;
};

// Reads the state into its one output or, if it has none, writes its input to it.
class StateNode final : public INode {
 public:
  StateNode(States::Key key, std::vector<TensorInfo> outputs)
      : key_(std::move(key)), outputs_(std::move(outputs)) {}

  Description describe() const override {
    return {outputs_.empty() ? "write_state" : "read_state"};
  }
  std::unique_ptr<INode> clone() const override { return std::make_unique<StateNode>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands /*inputs*/) const override { return outputs_; }
  TargetHint override_target_hint(TargetHint hint) const override {
    return hint == TargetHint::REFERENCE ? hint : TargetHint::CPU;
  }

  Selection select_kernel(const GraphContext& /*context*/, const GraphHints& /*hints*/,
                          Signature signature) const override {
    TensorInfo& moved = outputs_.empty() ? signature.inputs[0] : signature.outputs[0];
    moved = moved.row_major();
    const auto make = [key = key_, bytes = moved.bytes()](const Signature& /*accepted*/) {
      return std::make_unique<Access>(key, bytes);
    };
    return {.kernel = "state", .signature = std::move(signature), .make = make};
  }

 private:
  States::Key key_;
  std::vector<TensorInfo> outputs_;
};

}  // namespace

Value State::read(const Value& beside, const TensorInfo& info) const {
  require(!is_known_in_advance(beside),
          "a state is read beside a constant; expected a value of each run");
  return add_node(std::make_unique<StateNode>(identity_, std::vector{info}), {beside}).front();
}

void State::write(const Value& x) const {
  add_node(std::make_unique<StateNode>(identity_, std::vector<TensorInfo>{}), {x});
}

void reset_states(Session& session) { SessionState::of(session).reset_states(); }

}  // namespace weft
