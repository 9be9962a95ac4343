// Layers that depend on open dimensions or on sizes that a run finds, as the ONNX nodes that they
// were imported from.
#pragma once

#include <functional>

#include "graph/export/standard_forms.hpp"
#include "graph/graph_state.hpp"

namespace weft::onnx {

// The opset that the graph's layers need their file to have, if it has any.
// Throws, with the remedy, on one that no file can hold.
std::optional<std::int64_t> opset_of_layers(const GraphState& graph);

// The branches of a node share the file's names.
struct Naming {
  std::function<std::string(const Value&, const std::string& wish)> name_of;
  std::function<std::string(const std::string& wish)> claim;  // One that no other tensor has.
};

// For a layer that has passed that check. `operands` stand for its inputs, and `outputs` names its
// results; a gap is put in for each that the node leaves out, and a count is dropped.
Form imported_form(const INode& layer, const Values& operands, std::vector<std::string>& outputs,
                   const Naming& naming);

}  // namespace weft::onnx
