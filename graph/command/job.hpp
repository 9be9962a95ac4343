#pragma once

#include <weft/weft.hpp>

#include "graph/command/options.hpp"

namespace weft::command {

ImportedModel loaded(const Options& options);
GraphContext context_of(const Options& options);

// A model file as the options ask for it: its graph, its inputs and where to run it.
class Job {
 public:
  // Inputs that have no file get seeded values if `invent_inputs`, and are an error otherwise.
  Job(const Options& options, bool invent_inputs);

  // Uses the graph up, so that the plan can have its memory.
  Session make_session();
  // The first run, in which an OpenCL driver may still compile.
  void run_first(Session& session);
  // Writes the profile of one more run, if the options ask for one.
  void write_profile(Session& session);

  const Graph& graph() const { return graph_; }
  const GraphContext& context() const { return context_; }
  const std::vector<std::string>& output_names() const { return output_names_; }
  // Invents the missing inputs on its first call.
  const std::vector<Binding>& inputs();

 private:
  const Options& options_;
  GraphContext context_;
  std::vector<Port> ports_;
  std::vector<std::string> output_names_;
  ImportOptions import_;
  Graph graph_;
  std::vector<Tensor> tensors_;
  std::vector<Binding> bindings_;
};

}  // namespace weft::command
