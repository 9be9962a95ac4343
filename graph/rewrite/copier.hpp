// Builds a graph from another, node by node.
#pragma once

#include <functional>

#include "graph/graph_state.hpp"

namespace weft {

using Values = std::vector<Value>;

// By value: whether its shape, or its value as a constant, can differ from plan to plan.
std::vector<bool> varying_values(const GraphState& graph);

// Knows what stands in the target for each value of the source. Both must outlive it. A copy of
// the copier goes its own way in the same target.
class GraphCopier {
 public:
  // Gives `target`, which is empty, the source's inputs and settings.
  GraphCopier(const GraphState& source, Graph& target);
  // For a source that has no inputs, such as a layer's build: `set` what it reads.
  GraphCopier(const GraphState& source, const GraphCopier& outer);

  // A constant is taken over on its first use.
  const Value& operator[](ValueId id);
  Values operator[](const std::vector<ValueId>& ids);
  void set(const std::vector<ValueId>& ids, const Values& values);

  bool varies(ValueId id) const { return varies_[id]; }
  // Whether the value is the same constant in every plan.
  bool is_fixed(ValueId id) const { return source_.network.values[id].constant && !varies_[id]; }

  // Adds the record's node over other inputs, and sets its results.
  void copy(const NodeRecord& record, const Values& inputs);
  void copy(const NodeRecord& record) { copy(record, (*this)[record.inputs]); }
  // The nodes that `add` adds take the record's hints, and its name followed by `suffix`.
  void add_as(const NodeRecord& record, const std::function<void()>& add,
              const std::string& suffix = "");

  // Adds the outputs, and drops the placements of operators that are gone.
  void finish();

 private:
  const GraphState& source_;
  Graph& target_;
  std::vector<bool> varies_;
  Values values_;
};

}  // namespace weft
