#include "graph/passes/compact.hpp"

namespace weft {
namespace {

template <class Visit>
void for_each_id(Network& network, const Visit& visit) {
  for (InputRecord& input : network.inputs) visit(input.value);
  for (NodeRecord& record : network.nodes) {
    for (ValueId& id : record.inputs) visit(id);
    for (ValueId& id : record.outputs) visit(id);
  }
  for (OutputRecord& output : network.outputs) visit(output.value);
}

}  // namespace

void compact(Network& network) {
  constexpr ValueId kUnnamed = -1;
  std::vector<ValueId> numbers(network.values.size(), kUnnamed);
  std::vector<ValueId> named;
  for_each_id(network, [&](ValueId& id) {
    if (numbers[id] == kUnnamed) {
      numbers[id] = static_cast<ValueId>(named.size());
      named.push_back(id);
    }
    id = numbers[id];
  });
  std::vector<Operand> values;
  values.reserve(named.size());
  for (const ValueId id : named) values.push_back(std::move(network.values[id]));
  network.values = std::move(values);
  network.nodes.shrink_to_fit();
}

}  // namespace weft
