#include "graph/passes/infer_shapes.hpp"

#include <algorithm>
#include <map>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/evaluate_constant.hpp"
#include "graph/layer_node.hpp"
#include "graph/ports.hpp"

namespace weft {
namespace {

std::string declared_shape(const Port& port) {
  std::vector<std::string> axes = port.dimensions;
  for (int axis = 0; axis < port.info.rank(); ++axis) {
    if (axes[axis].empty()) axes[axis] = std::to_string(port.info.shape[axis]);
  }
  return "[" + join(axes, ", ") + "]";
}

}  // namespace

void check_input_shapes(std::span<const InputRecord> inputs, std::span<const Shape> shapes) {
  std::map<std::string, std::int64_t> extents;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = inputs[i].port;
    if (shapes[i].rank() != port.info.rank() || !keeps_fixed_extents(port, shapes[i])) {
      fail("input \"{}\" has shape {}; expected {}", port.name, shapes[i], declared_shape(port));
    }
    for (int axis = 0; axis < shapes[i].rank(); ++axis) {
      const std::string& name = port.dimensions[axis];
      if (name.empty()) continue;
      const std::int64_t known = extents.try_emplace(name, shapes[i][axis]).first->second;
      require(known == shapes[i][axis], "dimension \"{}\" is {} in input \"{}\", but {} before",
              name, shapes[i][axis], port.name, known);
    }
  }
}

std::vector<Operand> infer_node(const INode& node, Operands inputs) {
  if (const LayerNode* layer = LayerNode::of(node)) return layer->results(inputs);
  std::vector<Operand> outputs;
  for (const TensorInfo& info : infer_within_limit(node, inputs))
    outputs.emplace_back(info.row_major());
  const auto is_constant = [](const Operand& input) { return input.constant != nullptr; };
  if (outputs.empty() || !std::ranges::all_of(inputs, is_constant)) return outputs;
  if (const auto results = fold(node, inputs)) return {results->begin(), results->end()};
  return outputs;
}

void infer_shapes(Network& network) {
  for (const NodeRecord& record : network.nodes) {
    on_behalf_of(record, [&] {
      network.set_outputs(record, infer_node(*record.node, network.operands_of(record)));
    });
  }
}

}  // namespace weft
