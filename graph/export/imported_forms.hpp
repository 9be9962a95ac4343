// Layers that depend on open dimensions, as the ONNX nodes that they were imported from.
#pragma once

#include "graph/export/standard_forms.hpp"
#include "graph/graph_state.hpp"

namespace weft::onnx {

// The opset that the graph's layers need their file to have, if it has any.
// Throws, with the remedy, on one that no file can hold.
std::optional<std::int64_t> opset_of_layers(const GraphState& graph);

// For a layer that has passed that check. `operands` stand for its inputs, and `outputs` names its
// results; a gap is put in for each that the node leaves out.
Form imported_form(const INode& layer, const Values& operands, std::vector<std::string>& outputs);

}  // namespace weft::onnx
