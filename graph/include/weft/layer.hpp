#pragma once

#include <functional>
#include <string>
#include <vector>

#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Some nodes under one name, which may depend on their inputs' shapes or values.
struct Layer {
  /// Adds the nodes and gives the results. It may use only its arguments and constants.
  std::function<std::vector<Value>(const std::vector<Value>&)> build;
  std::string name = {};  ///< The name of all its nodes, if it is not empty.
  std::string type = {};  ///< A type for `Graph::place_operator`, besides the nodes' own.
  /// Whether `build` looks at extents or at constants' values. If so, and they can change, it is
  /// called again for a plan that has others, on any thread; values that follow from shapes alone
  /// then reach it as constants.
  bool reads_shapes = true;
  /// The inputs that must reach `build` as constants. If a run computes one, the plan is split:
  /// this layer, and all that depends on it, is planned when the run has come that far.
  std::vector<std::size_t> reads_values = {};
  /// Stand-ins for the results, against which later nodes are checked as they are added. With
  /// them, only plans call `build`. A layer that splits the plan must have them.
  std::vector<TensorInfo> examples = {};
};

/// Adds a layer to the graph of its inputs, and gives its results. Inputs and results may be empty.
/// @throws Error as `build` does, or if the layer splits the plan and has no examples.
std::vector<Value> add_layer(const Layer& layer, const std::vector<Value>& inputs);

/// Whether `x` follows from constants, shapes and shape inputs, so that reading it splits no plan.
bool is_known_in_advance(const Value& x);

/// Whether `x` is, or is computed from, a result of a layer that has `Layer::examples`. Its shape
/// is then only a stand-in.
bool is_example(const Value& x);

/// The rows of `x` that are in use, as a view, for nodes that need their real number. This splits
/// the plan; `Graph::output` takes a count without that.
/// @param x any type and layout, with at least one axis. It is the result's example.
/// @param count one i32, which is clamped to the rows that `x` has.
/// @throws Error on a scalar `x`, or another kind of count.
Value first_rows(const Value& x, const Value& count);

/// Applies a network that is written for one item to a whole batch, as if it ran once for each.
/// Most of its nodes take the batch in one step; the others are repeated.
/// @param network is called once, with `batches` as [1, ...]. It may use other values of the graph,
/// which all items share.
/// @param batches each [N, ...], or [1, ...] if all items share it. N may be open.
/// @return the results of all items, joined along the first axis; scalars become [N] unless N is 1.
/// @throws Error if the batches disagree. Planning throws if N is not 1 and the network splits the
/// plan.
std::vector<Value> for_each_item(
    const std::function<std::vector<Value>(const std::vector<Value>&)>& network,
    const std::vector<Value>& batches);

}  // namespace weft
#pragma GCC visibility pop
