#include "graph/network.hpp"

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/fused_names.hpp"

namespace weft {

std::string NodeRecord::label() const {
  return message("node \"{}\" ({})", join(names, " + "), join(operators, " + "));
}

ValueId Network::add_value(Operand value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size() - 1);
}

std::vector<Operand> Network::operands_of(const NodeRecord& record) const {
  std::vector<Operand> operands;
  operands.reserve(record.inputs.size());
  for (const ValueId id : record.inputs) operands.push_back(values[id]);
  return operands;
}

void Network::set_outputs(const NodeRecord& record, Operands results) {
  require(results.size() == record.outputs.size(), "it now has {} outputs; it had {} when added",
          results.size(), record.outputs.size());
  for (std::size_t i = 0; i < results.size(); ++i) values[record.outputs[i]] = results[i];
}

Signature Network::signature_of(const NodeRecord& record) const {
  Signature signature{operands_of(record), {}, record.hints.convolution, record.hints.precision};
  for (const ValueId id : record.outputs) signature.outputs.push_back(values[id]);
  return signature;
}

std::vector<int> Network::use_counts() const {
  std::vector<int> uses(values.size());
  for (const NodeRecord& record : nodes) {
    for (const ValueId id : record.inputs) ++uses[id];
  }
  for (const OutputRecord& output : outputs) ++uses[output.value];
  return uses;
}

std::vector<int> Network::producers() const {
  std::vector<int> producer(values.size(), -1);
  for (int index = 0; index < std::ssize(nodes); ++index) {
    for (const ValueId id : nodes[index].outputs) producer[id] = index;
  }
  return producer;
}

void Network::erase_absorbed_nodes() {
  std::erase_if(nodes, [](const NodeRecord& record) { return record.node == nullptr; });
}

void absorb(NodeRecord& earlier, NodeRecord& later, std::unique_ptr<INode> fused,
            std::vector<ValueId> inputs) {
  later.node = std::move(fused);
  later.inputs = std::move(inputs);
  later.hints = earlier.hints;
  prepend_names(earlier.names, later.names);
  later.operators.insert(later.operators.begin(), earlier.operators.begin(),
                         earlier.operators.end());
  prepend_note(earlier.note, later.note);
  earlier.node = nullptr;
}

}  // namespace weft
