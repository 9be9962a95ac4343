// A graph as the passes see it: flat arrays, with every node after those that it reads.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <weft/error.hpp>
#include <weft/model.hpp>

#include "compute/faults.hpp"
#include "compute/large_vector.hpp"

namespace weft {

struct Stowage;

// An index into `Network::values`.
using ValueId = int;

struct NodeRecord {
  std::shared_ptr<const INode> node;  // Null once a pass has absorbed it.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  int guid;
  std::vector<std::string> names;  // Of the original nodes, as are `operators`.
  std::vector<std::string> operators;
  GraphHints hints;  // Those in force when added; then resolved; then where it really runs.
  std::optional<TargetHint> own_target = {};
  std::string note = {};
  std::string layer_type = {};  // Of the layer that it is a part of.

  // How errors begin: `node "fc" (linear)`.
  std::string label() const;
  void add_note(const std::string& text) { note += (note.empty() ? "" : "; ") + text; }
};

struct InputRecord {
  Port port;
  ValueId value;
  int guid;
  bool shapes_the_plan = false;  // Whether its value is a constant of each plan.
};

struct OutputRecord {
  std::string name;
  ValueId value;
  std::optional<int> count = {};  // The output that holds how many rows of this one are in use.
  bool hidden = false;            // Whether it is such a count, which has no name.
};

struct Network {
  // A value that follows from the inputs' shapes has a `constant` too, which holds for those
  // shapes.
  LargeVector<Operand> values = {};
  LargeVector<NodeRecord> nodes = {};
  std::vector<InputRecord> inputs = {};
  std::vector<OutputRecord> outputs = {};
  std::map<std::string, TargetHint> operator_targets = {};
  int built_nodes = 0;
  // What lies behind a split, if there is one. Its inputs are this network's outputs.
  std::shared_ptr<const Network> rest = {};
  // Set in a network that is kept, as is a `rest`: only its ports and their values are at hand, and
  // `unstowed` gives the whole.
  std::shared_ptr<const Stowage> stowed = {};

  // Nodes that a plan builds count down, apart from those that were added.
  int next_built_guid() { return -++built_nodes; }
  ValueId add_value(Operand value);
  std::vector<Operand> operands_of(const NodeRecord& record) const;
  // Throws unless there are as many as the node had when it was added.
  void set_outputs(const NodeRecord& record, Operands results);
  Signature signature_of(const NodeRecord& record) const;

  // How often each value is read, by nodes and as an output.
  std::vector<int> use_counts() const;
  // The index of each value's node; -1 for inputs and constants.
  std::vector<int> producers() const;
  void erase_absorbed_nodes();
};

// Makes `earlier`, whose result only `later` reads, a part of `later`.
void absorb(NodeRecord& earlier, NodeRecord& later, std::unique_ptr<INode> fused,
            std::vector<ValueId> inputs);

// Runs `action`, and puts the node's label in front of any `Error`.
template <class Action>
auto on_behalf_of(const NodeRecord& record, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail_within(record.label(), error);
  }
}

}  // namespace weft
