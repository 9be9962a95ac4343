#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/threads/float_mode.hpp"
#include "graph/inspect/non_finite.hpp"
#include "graph/model_state.hpp"
#include "graph/passes/fold_batch_norm.hpp"
#include "graph/passes/prune.hpp"
#include "graph/passes/resolve_hints.hpp"
#include "graph/passes/tap.hpp"
#include "graph/plan/make_schedule.hpp"
#include "graph/stow.hpp"

namespace weft {
namespace {

// Packed weights belong to the model, not to a graph that may outlive it.
void detach_constants(Network& network) {
  for (Operand& value : network.values) {
    if (value.constant) value.constant = fresh_copy(value.constant);
  }
}

// What follows from shapes is found again for each plan.
void forget_folded_values(Network& network) {
  for (const NodeRecord& record : network.nodes) {
    for (const ValueId id : record.outputs) network.values[id].constant = nullptr;
  }
}

}  // namespace

ModelState::ModelState(const GraphState& graph, GraphContext context, CompileOptions options)
    : network(graph.network),
      limits(graph.budget.limits),
      context(std::move(context)),
      options(std::move(options)) {
  require(!network.outputs.empty(), "the graph has no output; name one with Graph::output");
  Budget budget{limits};
  const BudgetScope scope(budget);
  resolve_hints(network, this->context.default_target());
  prune(network);
  detach_constants(network);
  if (this->options.stop_at_non_finite) tap_every_node(network, throw_on_non_finite);
  if (this->options.tap) tap_every_node(network, this->options.tap);
  if (this->options.fuse) {
    fold_batch_norm(network);
    spell_out_batch_norm(network);
  }
  prune(network);
  forget_folded_values(network);
  stow(network);

  for (const InputRecord& input : network.inputs) inputs.push_back(input.port);
  for (const OutputRecord& output : network.outputs) {
    if (!output.hidden) outputs.push_back({output.name, network.values[output.value].row_major()});
  }
}

void ModelState::for_each_constant(const std::function<void(const Constant&)>& visit) const {
  layer_constants->for_each(visit);
  for (const Operand& value : network.values) {
    if (value.constant) visit(*value.constant);
  }
  for (const SharedConstant& constant : network.stowed->constants) visit(*constant);
}

std::size_t ModelState::packed_bytes() const {
  std::size_t total = 0;
  for_each_constant([&](const Constant& constant) { total += constant.packed_bytes(); });
  return total;
}

Request ModelState::declared_request() const {
  Request request{{}, std::vector(network.outputs.size(), Endpoint{.any_shape = true})};
  for (const InputRecord& input : network.inputs) {
    const TensorInfo& info = input.port.info;
    Endpoint& endpoint = request.inputs.emplace_back(Endpoint{info.shape, info.strides});
    if (!input.shapes_the_plan) continue;
    endpoint.values.resize(info.bytes());
    copy_elements(network.values[input.value].constant->load(), {endpoint.values.data(), info});
  }
  return request;
}

const std::vector<Port>& Model::inputs() const { return state_->inputs; }

const std::vector<Port>& Model::outputs() const { return state_->outputs; }

std::size_t Model::packed_bytes() const { return state_->packed_bytes(); }

Model compile(const Graph& graph, const GraphContext& context, const CompileOptions& options) {
  const DefaultFloatMode mode;
  ModelState state(GraphState::of(graph), context, options);
  // Done here, so that mistakes are reported from the call that made them.
  Prepared declared = prepare(state, state.network, state.declared_request());
  stow(declared.network);
  state.declared = std::make_shared<const Prepared>(std::move(declared));
  return ModelState::publish(std::move(state));
}

}  // namespace weft
