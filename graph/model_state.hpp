#pragma once

#include "graph/constant_pool.hpp"
#include "graph/graph_state.hpp"
#include "graph/passes/launches/fuse_launches.hpp"
#include "graph/plan/request.hpp"

namespace weft {

struct Prepared;

// A graph after the passes that do not depend on input shapes.
struct ModelState {
  ModelState(const GraphState& graph, GraphContext context, CompileOptions options);

  static const std::shared_ptr<const ModelState>& of(const Model& model) { return model.state_; }
  static Model publish(ModelState state) {
    return Model(std::make_shared<const ModelState>(std::move(state)));
  }

  void for_each_constant(const std::function<void(const Constant&)>& visit) const;
  std::size_t packed_bytes() const;
  // For row-major host tensors of the declared shapes.
  Request declared_request() const;

  Network network;  // Stowed, as is that of `declared`.
  Limits limits;
  std::unique_ptr<ConstantPool> layer_constants = std::make_unique<ConstantPool>();
  GraphContext context;
  CompileOptions options;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::shared_ptr<const Prepared> declared;  // For `declared_request`, if `compile` made the model.
  DebugSink tap_after_fusion;  // Sees each step's results and, unlike `options.tap`, changes none.
  LaunchFusions launch_fusions;
};

}  // namespace weft
