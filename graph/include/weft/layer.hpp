#pragma once

#include <functional>
#include <string>
#include <vector>

#include <weft/value.hpp>

namespace weft {

/// Some nodes under one name, which may depend on their inputs' shapes.
struct Layer {
  /// Adds the nodes and gives the results. It may use only its arguments and constants.
  std::function<std::vector<Value>(const std::vector<Value>&)> build;
  std::string name = {};  ///< The name of all its nodes, if it is not empty.
  std::string type = {};  ///< A type for `Graph::place_operator`, besides the nodes' own.
  /// Whether `build` looks at extents or at constants' values. If so, and the graph has open
  /// dimensions, it is called again for each plan, on any thread, with that plan's shapes; values
  /// that follow from shapes alone then reach it as constants.
  bool reads_shapes = true;
};

/// Adds a layer to the graph of its inputs, and gives its results. Inputs and results may be empty.
/// @throws Error as `build` does.
std::vector<Value> add_layer(const Layer& layer, const std::vector<Value>& inputs);

}  // namespace weft
