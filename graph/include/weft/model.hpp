#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <weft/debug.hpp>
#include <weft/graph.hpp>

#pragma GCC visibility push(default)
namespace weft {

struct ModelState;

/// How to compile.
struct CompileOptions {
  bool strict = false;  ///< A target or a method that cannot be served is an error, not a fallback.
  bool fuse = true;     ///< Whether nodes may be merged into one step.
  DebugSink tap = {};   ///< Receives every output of every node, which keeps nodes from fusing.
  bool stop_at_non_finite = false;  ///< A run throws at the first node that gives NaN or infinity.
  /// Told how many of a plan's nodes are ready, whenever a session makes a plan, on that thread.
  std::function<void(std::size_t done, std::size_t total)> progress = {};
};

/// An input or an output of a model.
struct Port {
  std::string name;  ///< As given to the graph.
  TensorInfo info;   ///< Its type, quantisation and shape, with open dimensions at their examples.
  std::vector<std::string> dimensions = {};  ///< For an input, each axis's name; empty if fixed.
};

/// A compiled graph. It never changes; copies and sessions share it and its packed weights.
class Model {
 public:
  /// The inputs, in the order of adding.
  const std::vector<Port>& inputs() const;
  /// The outputs, in the order of adding.
  const std::vector<Port>& outputs() const;
  /// The size of the weights that kernels have packed, uploaded or read in place so far.
  std::size_t packed_bytes() const;

 private:
  friend struct ModelState;
  explicit Model(std::shared_ptr<const ModelState> state) : state_(std::move(state)) {}

  std::shared_ptr<const ModelState> state_;
};

/// Compiles the graph as it stands; later changes to it do not reach the model.
/// @throws Error if it has no output, or listing every node that has no target to run on.
Model compile(const Graph& graph, const GraphContext& context = GraphContext{},
              const CompileOptions& options = {});

}  // namespace weft
#pragma GCC visibility pop
