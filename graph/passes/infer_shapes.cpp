#include "graph/passes/infer_shapes.hpp"

#include <map>

#include "compute/join.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

std::string declared_shape(const Port& port) {
  std::vector<std::string> axes = port.dimensions;
  for (int axis = 0; axis < port.info.rank(); ++axis) {
    if (axes[axis].empty()) axes[axis] = std::to_string(port.info.shape[axis]);
  }
  return "[" + join(axes, ", ") + "]";
}

bool fits(const Port& port, const Shape& shape) {
  if (shape.rank() != port.info.rank()) return false;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (port.dimensions[axis].empty() && shape[axis] != port.info.shape[axis]) return false;
  }
  return true;
}

}  // namespace

void check_input_shapes(std::span<const InputRecord> inputs, std::span<const Shape> shapes) {
  std::map<std::string, std::int64_t> extents;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = inputs[i].port;
    require(fits(port, shapes[i]), "input \"{}\" has shape {}; expected {}", port.name, shapes[i],
            declared_shape(port));
    for (int axis = 0; axis < shapes[i].rank(); ++axis) {
      const std::string& name = port.dimensions[axis];
      if (name.empty()) continue;
      const std::int64_t known = extents.try_emplace(name, shapes[i][axis]).first->second;
      require(known == shapes[i][axis], "dimension \"{}\" is {} in input \"{}\", but {} before",
              name, shapes[i][axis], port.name, known);
    }
  }
}

void infer_shapes(Network& network, std::span<const Shape> shapes) {
  check_input_shapes(network.inputs, shapes);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const TensorInfo& declared = network.inputs[i].port.info;
    network.values[network.inputs[i].value] =
        TensorInfo(declared.type, shapes[i], declared.quantization);
  }
  for (const NodeRecord& record : network.nodes) {
    on_behalf_of(record, [&] {
      const std::vector<TensorInfo> infos = record.node->infer_outputs(network.operands_of(record));
      require(infos.size() == record.outputs.size(), "it now has {} outputs; it had {} when added",
              infos.size(), record.outputs.size());
      for (std::size_t i = 0; i < infos.size(); ++i) {
        network.values[record.outputs[i]] = infos[i].row_major();
      }
    });
  }
}

}  // namespace weft
