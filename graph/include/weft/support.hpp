#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <weft/node.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Whether a target can run an operator.
struct Support {
  std::string reason;  ///< Why it cannot; empty if it can.

  /// Whether it can.
  explicit operator bool() const { return reason.empty(); }
};

/// Whether `target` can run `node` on such inputs; `DONT_CARE` asks whether the CPU or OpenCL can.
/// The code that selects kernels answers, with no data and no allocation on a device. Inputs that
/// do not fit the operator are a reason too.
Support is_supported(TargetHint target, const INode& node, const std::vector<TensorInfo>& inputs,
                     const GraphContext& context = GraphContext{{.threads = 1}});

/// The same for a built-in operator's descriptor.
template <class Op>
  requires std::is_aggregate_v<Op>
Support is_supported(TargetHint target, const Op& op, const std::vector<TensorInfo>& inputs,
                     const GraphContext& context = GraphContext{{.threads = 1}}) {
  return is_supported(target, *make_node(op), inputs, context);
}

}  // namespace weft
#pragma GCC visibility pop
