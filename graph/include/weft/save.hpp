#pragma once

#include <string>

#include <weft/graph.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Writes a graph, with its weights, names and hints, as one ONNX file that `load_model` maps.
/// Operators that ONNX lacks are in the domain "ai.weft". The file is replaced only once the new
/// one is on the disk, so it may be the one that the graph came from.
/// @throws Error if the file cannot be written or would pass 2 GiB; or naming a node that no file
/// can hold: a custom or debug node, or a layer that is built again for each shape or count and is
/// not from an ONNX file.
void save_model(const std::string& path, const Graph& graph);

}  // namespace weft
#pragma GCC visibility pop
