#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <vector>

#include <weft/graph_context.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// An operator in a graph. Derive from it to add your own. Nodes do not change once added, and
/// several threads may call one at a time.
class INode {
 public:
  /// Destroys the node.
  virtual ~INode() = default;

  /// Its operator type and its parameters.
  virtual Description describe() const = 0;
  /// Prints what `describe` gives.
  virtual void print_info(std::ostream& stream) const;
  /// A node with the same parameters.
  virtual std::unique_ptr<INode> clone() const = 0;
  /// Validates the inputs and gives the outputs. A node with none runs for its side effects.
  /// @throws Error naming the value found and the value expected; the graph adds the node's name.
  virtual std::vector<TensorInfo> infer_outputs(Operands inputs) const = 0;

  /// The node's last word on its target. It may not turn another hint into `DONT_CARE`.
  virtual TargetHint override_target_hint(TargetHint hint) const { return hint; }
  /// The node's last word on all of its hints, under the same rule.
  virtual GraphHints node_override_hints(GraphHints hints) const {
    hints.target = override_target_hint(hints.target);
    return hints;
  }

  /// The kernel for `hints.target`, or the reason that there is none. The target is never
  /// `DONT_CARE`, and `OPENCL` only if the context has a device. The kernel may change any strides
  /// of the signature; the plan then copies.
  virtual Selection select_kernel(const GraphContext& context, const GraphHints& hints,
                                  Signature signature) const = 0;
  /// The function for a signature that `select_kernel` returned; by default, its `make`.
  virtual std::unique_ptr<IFunction> instantiate_node(const GraphContext& context,
                                                      const GraphHints& hints,
                                                      const Signature& signature) const;

  /// The output as another way to address input 0, where it is one; no function runs then.
  virtual std::optional<View> view(const TensorInfo& /*input*/) const { return std::nullopt; }
  /// The arithmetic operations of one run, for placement; by default one per output element.
  virtual double operations(const Signature& signature) const;
};

/// The node of a built-in operator's descriptor.
template <class Op>
std::unique_ptr<INode> make_node(const Op& op);

}  // namespace weft
#pragma GCC visibility pop
