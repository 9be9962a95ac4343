#include "graph/passes/launches/merger.hpp"

#include "graph/passes/merged_node.hpp"

namespace weft {

using opencl::dense::Fusion;

const Conv* Merger::conv(const NodeRecord* record) const {
  const QuantizedConv* of_codes = as<QuantizedConv>(record);
  return of_codes != nullptr ? &of_codes->conv : as<Conv>(record);
}

opencl::dense::Member Merger::member(const NodeRecord& record) const {
  if (const QuantizedConv* of_codes = as<QuantizedConv>(&record))
    return opencl::dense::member_of(*of_codes, network().signature_of(record));
  return {*as<Conv>(&record), network().signature_of(record)};
}

void Merger::merge(const std::vector<NodeRecord*>& members, NodeRecord& at, Fusion fusion,
                   std::vector<ValueId> inputs, std::vector<ValueId> outputs) const {
  replace(members, at,
          std::make_shared<MergedNode<Fusion>>(std::move(fusion), operations_of(members)),
          std::move(inputs), std::move(outputs));
}

}  // namespace weft
