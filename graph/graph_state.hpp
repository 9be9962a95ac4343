// What a `Graph` and its `Value`s share.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "compute/budget.hpp"
#include "graph/dequantized.hpp"
#include "graph/network.hpp"

namespace weft {

// A node with many operands costs as much as several.
inline void spend_on_node(std::size_t operands) { spend_nodes(1 + operands / 16); }

struct GraphState : std::enable_shared_from_this<GraphState> {
  Network network;
  GraphHints hints;
  Budget budget;
  bool has_rigid_layers = false;  // Whether a layer has read shapes once and for all.
  // By `Origin::node`: the first imported layer that holds nothing of its own, for others to share.
  std::map<const void*, std::shared_ptr<const INode>> plain_layers;

  static GraphState& of(const Graph& graph) { return *graph.state_; }
  // Null for a constant of no graph.
  static GraphState* of(const Value& value) {
    return value.graph_ && !value.graph_->holds_a_constant_ ? value.graph_.get() : nullptr;
  }

  // The first graph that any of the values belongs to, or null.
  static GraphState* of_any(const std::vector<Value>& values) {
    for (const Value& value : values) {
      if (GraphState* graph = of(value)) return graph;
    }
    return nullptr;
  }

  // A constant as a value of no graph, and back. One that is kept as codes stays so; if it has two
  // axes or more, `Value::constant` then has no data to give.
  static Value value_of(const SharedConstant& constant);
  static SharedConstant constant_of(const Value& value);

  // Takes a constant in on its first use; throws on a value of another graph.
  ValueId id_of(const Value& value);
  Value handle(ValueId id);

  // The node that made the value, or null.
  NodeRecord* producer_of(ValueId id);
  // Whether shapes can change from run to run.
  bool is_open() const;
  // As `weft::is_example`. A node's results are examples if any of its inputs is.
  bool is_example(ValueId id) const { return id < std::ssize(examples_) && examples_[id]; }
  bool has_examples() const { return !examples_.empty(); }
  void mark_as_examples(const std::vector<Value>& values);
  int next_guid() const { return static_cast<int>(network.nodes.size() + network.inputs.size()); }
  std::vector<Value> add(std::unique_ptr<INode> node, const std::vector<Value>& inputs);

 private:
  bool holds_a_constant_ = false;  // Whether it is no graph, but the home of a `value_of`.
  std::multimap<const void*, ValueId> constants_by_address_;
  std::vector<int> producers_;  // By value, as far as the last that a node made.
  std::vector<bool> examples_;  // By value, as far as the last example.
};

}  // namespace weft
