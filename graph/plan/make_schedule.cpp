#include "graph/plan/make_schedule.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "graph/conversion_node.hpp"
#include "graph/passes/fold_scales.hpp"
#include "graph/passes/fuse.hpp"
#include "graph/passes/fuse_convolutions.hpp"
#include "graph/passes/fuse_typed_chains.hpp"
#include "graph/passes/infer_shapes.hpp"
#include "graph/passes/narrow_floats.hpp"
#include "graph/passes/place.hpp"
#include "graph/passes/skip_index_casts.hpp"
#include "graph/passes/specialize.hpp"
#include "graph/passes/tap.hpp"
#include "graph/plan/chain_bands.hpp"
#include "graph/plan/lower.hpp"
#include "graph/stow.hpp"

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
    require_within_limit(info.type, info.shape, message("input \"{}\"", input.port.name));
    Operand& value = network.values[input.value];
    value = info;
    if (input.shapes_the_plan) {
      value.constant = std::make_shared<const Constant>(
          Tensor::copy_of({request.inputs[i].values.data(), info}));
    }
  }
}

// Bindings are checked against the outputs as they were compiled, which may be examples.
void check_outputs(const Network& network, const Network& compiled) {
  for (std::size_t i = 0; i < network.outputs.size(); ++i) {
    const OutputRecord& output = network.outputs[i];
    const TensorInfo& found = network.values[output.value];
    const TensorInfo& expected = compiled.values[compiled.outputs[i].value];
    require(found.type == expected.type && (!output.hidden || found.count() == 1) &&
                (!output.count || found.rank() > 0),
            "output \"{}\" turns out to be {}; expected one like {}", output.name, found, expected);
  }
}

// By value.
std::vector<const Constant*> constants_of(const Network& network) {
  std::vector<const Constant*> constants;
  constants.reserve(network.values.size());
  for (const Operand& value : network.values) constants.push_back(value.constant.get());
  return constants;
}

// Those that `network` has gained since it had the `original` ones.
std::vector<SharedConstant> share_constants(Network& network,
                                            std::span<const Constant* const> original,
                                            ConstantPool& pool) {
  pool.sweep();
  std::vector<SharedConstant> shared;
  for (std::size_t id = 0; id < network.values.size(); ++id) {
    SharedConstant& constant = network.values[id].constant;
    if (!constant || (id < original.size() && constant.get() == original[id])) continue;
    constant = shared.emplace_back(pool.share(constant));
  }
  return shared;
}

std::vector<ValueId> values_on_device(const Network& network, const Request& request) {
  std::vector<ValueId> values;
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    if (request.inputs[i].on_device) values.push_back(network.inputs[i].value);
  }
  for (std::size_t i = 0; i < request.outputs.size() && !network.rest; ++i) {
    if (request.outputs[i].on_device) values.push_back(network.outputs[i].value);
  }
  return values;
}

bool prepares_alike(const Request& a, const Request& b) {
  const auto same = [](const Endpoint& x, const Endpoint& y) {
    return x.shape == y.shape && x.on_device == y.on_device && x.values == y.values;
  };
  return std::ranges::equal(a.inputs, b.inputs, same) &&
         std::ranges::equal(a.outputs, b.outputs, {}, &Endpoint::on_device, &Endpoint::on_device);
}

// The size of the constants that no plan has packed or laid out yet.
std::uint64_t weights_to_prepare(const Network& network) {
  const std::vector<int> uses = network.use_counts();
  std::uint64_t bytes = 0;
  for (std::size_t id = 0; id < uses.size(); ++id) {
    const Operand& value = network.values[id];
    if (uses[id] == 0 || !value.constant || value.constant->packed_bytes() > 0) continue;
    require_within_limit(value);
    bytes += value.bytes();
  }
  return bytes;
}

Schedule schedule_of(const ModelState& model, Prepared prepared, const Request& request) {
  require_room_for(weights_to_prepare(prepared.network));
  Schedule schedule =
      lower(std::move(prepared.network), request, model.context, model.options.progress);
  if (model.options.fuse) chain_bands(schedule, model.context);
  schedule.layer_constants = std::move(prepared.layer_constants);
  return schedule;
}

}  // namespace

Prepared prepare(const ModelState& model, const Network& part, const Request& request) {
  Budget budget{model.limits};
  const BudgetScope scope(budget);
  Network network = unstowed(part);
  const std::vector<const Constant*> original = constants_of(network);
  set_inputs(network, request);
  specialize(network);
  if (!network.rest) check_outputs(network, model.network);
  ConstantPool& pool = *model.layer_constants;
  std::vector<SharedConstant> shared = share_constants(network, original, pool);
  const auto keep = [&](const std::vector<SharedConstant>& more) {
    shared.insert(shared.end(), more.begin(), more.end());
  };
  std::optional<IConversionNode::Passes> for_codes;
  if (const auto* conversion = IConversionNode::any_in(network)) for_codes = conversion->passes();
  if (for_codes) keep(for_codes->use_integers(network, model.context, pool));
  place(network, model.context, model.options.strict, values_on_device(network, request));
  if (model.options.fuse) {
    skip_index_casts(network);
    if (for_codes) for_codes->fuse_codes(network, model.context);
    fuse_biases(network, model.context);
    keep(fold_scales(network, pool));
    fuse_chains(network, model.context);
    hoist_epilogues(network);
    fuse_epilogues(network, model.context);
  }
  if (model.tap_after_fusion) tap_every_node(network, model.tap_after_fusion);
  keep(narrow_floats(network, model.context, pool));
  if (model.options.fuse) {
    run_if_brought<fuse_typed_chains>(network, model.context);
    fuse_bounds(network, model.context);
    run_if_brought<fuse_convolutions>(network, model.context);
    if constexpr (WEFT_HAS_OPENCL) fuse_launches(network, model.context, model.launch_fusions);
  }
  return {std::move(network), std::move(shared)};
}

Schedule make_schedule(const ModelState& model, const Network& part, const Request& request) {
  Budget budget{model.limits};
  const BudgetScope scope(budget);
  if (&part == &model.network && model.declared &&
      prepares_alike(model.declared_request(), request)) {
    const Prepared& declared = *model.declared;
    return schedule_of(model, {unstowed(declared.network), declared.layer_constants}, request);
  }
  return schedule_of(model, prepare(model, part, request), request);
}

}  // namespace weft
