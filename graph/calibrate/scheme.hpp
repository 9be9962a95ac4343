// Which nodes of a graph compute on codes, and which tensors share a scale. It needs no samples.
#pragma once

#include <set>

#include "graph/graph_state.hpp"

namespace weft::calibrate {

enum class Role : std::uint8_t {
  MOVES,     // Its result has only values of its inputs, or zero, so all share one scale.
  CLAMPS,    // A ReLU or the like, which the range of its result can stand for.
  COMPUTES,  // It takes codes if they are at hand, and if a later node wants codes.
  PRODUCT,   // A convolution or a product with constant weights, which always takes codes.
  FLOAT,
};

struct ValuePlan {
  bool has_codes = false;  // Whether an integer node reads it as codes.
  // Whether it lies within one integer step, and so is never rounded: a sum before its bias or its
  // clamp, or a part of a function that becomes one table.
  bool is_inner = false;
  // Whether it goes only into an integer clamp, at once or through moves. It then takes the scale
  // of that clamp's result, and its own values do not count.
  bool is_clamped = false;
  ValueId leader = 0;  // One of the values that share its scale, the same for them all.
};

class Scheme {
 public:
  // Throws on an unknown name, or if a layer hides a product that is not kept.
  Scheme(const Graph& graph, const std::vector<std::string>& keep_float);

  // The graph, with its layers inlined and its batch norms folded.
  const GraphState& graph() const { return GraphState::of(graph_); }
  const Network& network() const { return graph().network; }
  // By node. One that does not run in integers is `FLOAT`.
  Role role(std::size_t node) const { return roles_[node]; }
  // Whether the node only moves data, be it codes or reals.
  bool only_moves(std::size_t node) const { return first_roles_[node] == Role::MOVES; }
  // That of the node which gives the value; `FLOAT` if none does.
  Role source_role(ValueId id) const;
  const NodeRecord* source(ValueId id) const {
    return producers_[id] < 0 ? nullptr : &network().nodes[producers_[id]];
  }
  const ValuePlan& operator[](ValueId id) const { return values_[id]; }

  // Whether the value is float32, is computed by a run, and lies before any split.
  bool is_activation(ValueId id) const;

 private:
  bool may_change(const NodeRecord& record) const;
  bool is_fixed(ValueId id) const;
  bool is_bias(const NodeRecord& record) const;
  Role first_role(const NodeRecord& record) const;
  void find_tables();
  void keep_nodes_that_get_codes();
  void keep_nodes_that_give_codes();
  void share_scales();

  std::set<std::string> kept_;  // Names of nodes.
  Graph graph_;
  std::vector<bool> varies_;  // By value, as are the next three.
  std::vector<int> producers_;
  std::vector<int> uses_;
  std::vector<ValuePlan> values_;
  std::vector<Role> roles_;
  std::vector<Role> first_roles_;             // Before their neighbours had a say.
  std::map<ValueId, ValueId> table_sources_;  // The tensor that each step of a table depends on.
};

}  // namespace weft::calibrate
