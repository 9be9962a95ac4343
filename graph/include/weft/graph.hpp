#pragma once

#include <memory>
#include <string>
#include <vector>

#include <weft/limits.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// One axis of a graph's input.
struct Dimension {
  std::int64_t size;  ///< Its extent, or the example extent of an open axis.
  std::string name;   ///< Empty unless the axis is open.

  /// A fixed axis.
  Dimension(std::int64_t size) : size(size) {}
  /// An open axis: each run chooses its extent, the same for all axes of this name. Nodes are
  /// checked at the `example` extent as they are added, and again for each new one.
  Dimension(std::string name, std::int64_t example) : size(example), name(std::move(name)) {}
};

/// A network under construction. Functions such as `conv2d` add nodes to the graph of their
/// operands, and throw `Error` at once on a mistake. For one thread at a time.
class Graph {
 public:
  /// An empty graph.
  Graph();
  /// An empty graph that keeps to other limits than the default ones, as its models do.
  explicit Graph(const Limits& limits);
  /// Takes over `other`, and with it its values.
  Graph(Graph&& other) = default;
  /// Takes over `other`, and with it its values.
  Graph& operator=(Graph&& other) = default;

  /// Adds an input. Throws if the name is taken, or if one open dimension has two example sizes.
  Value input(std::string name, const std::vector<Dimension>& shape, DataType type = DataType::F32,
              Quantization quantization = {});
  /// Adds an input with the fixed shape, the type and the quantisation of `info`.
  Value input_like(std::string name, const TensorInfo& info);
  /// Adds a small host input whose values shape the plan, such as a target size or a list of axes.
  /// Layers see it as a constant, `example` until a run brings another, which makes a new plan.
  Value shape_input(std::string name, const TensorView& example);
  /// Makes `value` an output. With a `count`, an I32 tensor of one element, runs report only that
  /// many entries of its first axis. Throws if the name is taken, or the value is another graph's.
  void output(std::string name, const Value& value, const Value& count = {});

  /// The hints for the nodes added from here on.
  GraphHints& hints();
  /// Says where all nodes of one type should run: an operator as plans spell it, or a layer's type.
  /// This beats `hints`, and `Value::on` beats this. `compile` throws if there is no such node.
  void place_operator(std::string type, TargetHint target);
  /// `Value::on` for the nodes of this name. Throws if there is none.
  void place_node(const std::string& name, TargetHint target);
  /// Whether a node has this operator type or layer type.
  bool has_operator(const std::string& type) const;

  /// An independent graph with a clone of every node. It shares only the constants' data.
  Graph clone() const;
  /// Gives an input another shape and validates every node again. If that throws, nothing changes.
  /// It throws too if a `Layer` has been built for fixed shapes.
  void reshape_input(const std::string& name, const std::vector<Dimension>& shape);

 private:
  friend struct GraphState;

  std::shared_ptr<GraphState> state_;
};

}  // namespace weft
#pragma GCC visibility pop
