#pragma once

#include <optional>
#include <string>

#include <weft/session.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The first place where a graph's targets and the reference part ways.
struct Difference {
  std::string node;  ///< The node's name; for a fused step, its names joined by " + ".
  int output_slot;   ///< Which of its outputs.
  double error;      ///< The `relative_error` against the reference.
};

/// Runs the graph on the reference and on its own targets, fused as usual, and compares the result
/// of every step. A quantised result may be off by one code, and the reference then goes on
/// from it. All the steps' results stay in memory meanwhile.
/// @return the first node whose error exceeds `tolerance`, if there is one.
std::optional<Difference> first_difference(const Graph& graph, const GraphContext& context,
                                           Bindings inputs, double tolerance = 1e-4);

}  // namespace weft
#pragma GCC visibility pop
