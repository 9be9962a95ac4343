#include "graph/plan/make_schedule.hpp"

#include "graph/passes/fuse.hpp"
#include "graph/passes/infer_shapes.hpp"
#include "graph/passes/place.hpp"
#include "graph/passes/specialize.hpp"
#include "graph/passes/tap.hpp"
#include "graph/plan/lower.hpp"

namespace weft {
namespace {

void set_inputs(Network& network, const Request& request) {
  std::vector<Shape> shapes;
  shapes.reserve(request.inputs.size());
  for (const Endpoint& input : request.inputs) shapes.push_back(input.shape);
  check_input_shapes(network.inputs, shapes);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const InputRecord& input = network.inputs[i];
    const TensorInfo info(input.port.info.type, shapes[i], input.port.info.quantization);
    Operand& value = network.values[input.value];
    value = info;
    if (input.shapes_the_plan) {
      value.constant = std::make_shared<const Constant>(
          Tensor::copy_of({request.inputs[i].values.data(), info}));
    }
  }
}

std::vector<ValueId> values_on_device(const Network& network, const Request& request) {
  std::vector<ValueId> values;
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    if (request.inputs[i].on_device) values.push_back(network.inputs[i].value);
  }
  for (std::size_t i = 0; i < request.outputs.size(); ++i) {
    if (request.outputs[i].on_device) values.push_back(network.outputs[i].value);
  }
  return values;
}

}  // namespace

Schedule make_schedule(const ModelState& model, const Request& request) {
  Network network = model.network;
  set_inputs(network, request);
  specialize(network);
  model.layer_constants->sweep();
  std::vector<std::shared_ptr<const Constant>> shared;
  for (Operand& added : std::span(network.values).subspan(model.network.values.size())) {
    if (added.constant)
      added.constant = shared.emplace_back(model.layer_constants->share(added.constant));
  }
  place(network, model.context, model.options.strict, values_on_device(network, request));
  if (model.options.fuse) {
    fuse_chains(network, model.context);
    fuse_epilogues(network, model.context);
  }
  if (model.tap_after_fusion) tap_every_node(network, model.tap_after_fusion);
  Schedule schedule = lower(network, request, model.context);
  schedule.layer_constants = std::move(shared);
  return schedule;
}

}  // namespace weft
