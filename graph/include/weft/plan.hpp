#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <weft/hints.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// One row of a plan.
struct PlanStep {
  /// What a step does.
  enum class Kind : std::uint8_t {
    INPUT,     ///< Stands for an input.
    COMPUTE,   ///< Runs a node, or several that were fused.
    VIEW,      ///< Addresses a tensor in another way, at no cost.
    COPY,      ///< Changes a tensor's layout.
    TRANSFER,  ///< Moves or maps a tensor between the host and the device.
    OUTPUT,    ///< Stands for an output.
    SPLIT,     ///< Waits for the values that decide later steps, and finds or makes their plan.
  };

  Kind kind;                       ///< What it does.
  std::vector<std::string> nodes;  ///< The names of its nodes, or of the input or output.
  std::string operators;           ///< Their types: "conv + batch_norm + relu".
  TargetHint target;               ///< Where it runs, or where a transfer goes.
  std::string kernel = {};         ///< The kernel; for a transfer "upload", "download" or "map".
  std::string note = {};           ///< Why a hint was not followed.
  std::vector<TensorInfo> outputs = {};  ///< What it gives, with the strides in use.
  std::vector<int> sources = {};         ///< The steps whose results it reads.
  double operations = 0;                 ///< Its arithmetic.
  std::size_t scratch_bytes = 0;         ///< Its working memory.

  /// Its names, joined by " + ".
  std::string name() const;
};

/// How a session runs a model for one set of input shapes and layouts.
struct Plan {
  std::vector<PlanStep> steps;   ///< In the order of running; before a run, up to any split.
  std::size_t host_bytes = 0;    ///< Host memory for intermediate tensors and scratch.
  std::size_t device_bytes = 0;  ///< The same on the OpenCL device.
  std::size_t weight_bytes = 0;  ///< The model's weights, packed or in place; sessions share them.
  std::string opencl_device = {};  ///< The device's name, if the plan uses it.

  /// The step that holds the node, input or output of this name. Throws if there is none.
  const PlanStep& step_of(const std::string& node) const;
};

/// The plan as a table.
std::string to_string(const Plan& plan);

/// Prints that table.
std::ostream& operator<<(std::ostream& stream, const Plan& plan);

/// The plan in Graphviz's DOT language.
std::string to_dot(const Plan& plan);

}  // namespace weft
#pragma GCC visibility pop
