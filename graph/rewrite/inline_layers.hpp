#pragma once

#include <weft/graph.hpp>

namespace weft {

// The part of the graph that its outputs need, with the nodes of each layer in its place, wherever
// they are sure to be the same in every plan. Trying a few shapes would not prove that.
Graph inline_layers(const Graph& graph);

}  // namespace weft
