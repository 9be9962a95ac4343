#include "graph/passes/launches/merger.hpp"

#include "graph/passes/merged_node.hpp"

namespace weft {

using opencl::dense::Fusion;

opencl::dense::Member Merger::member(const NodeRecord& record) const {
  return {*as<Conv>(&record), network().signature_of(record)};
}

void Merger::merge(const std::vector<NodeRecord*>& members, NodeRecord& at, Fusion fusion,
                   std::vector<ValueId> inputs, std::vector<ValueId> outputs) const {
  replace(members, at,
          std::make_shared<MergedNode<Fusion>>(std::move(fusion), operations_of(members)),
          std::move(inputs), std::move(outputs));
}

}  // namespace weft
