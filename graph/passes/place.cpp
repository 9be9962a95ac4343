#include "graph/passes/place.hpp"

#include <array>

#include <weft/operators/conv.hpp>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/builtin_node.hpp"
#include "graph/passes/place_runs.hpp"
#include "graph/select.hpp"

namespace weft {
namespace {

Selection ask(const Network& network, const NodeRecord& record, const GraphContext& context,
              TargetHint target) {
  GraphHints hints = record.hints;
  hints.target = target;
  return on_behalf_of(record, [&] {
    return select_for(*record.node, context, hints, network.signature_of(record));
  });
}

// Settles a node that has a hint, or that the CPU refuses. Returns why it cannot run, if so.
std::string settle(const Network& network, NodeRecord& record, const GraphContext& context,
                   bool strict) {
  const bool hinted = record.hints.target != TargetHint::DONT_CARE;
  const TargetHint first = hinted ? record.hints.target : TargetHint::CPU;
  const std::string refusal = ask(network, record, context, first).refusal;
  if (refusal.empty()) return {};

  std::string reason = message("not on {}: {}", first, refusal);
  if (hinted && strict) return reason;
  for (const TargetHint other : {TargetHint::CPU, TargetHint::OPENCL}) {
    if (other == first) continue;
    const Selection fallback = ask(network, record, context, other);
    if (fallback) {
      record.hints.target = other;
      record.add_note(reason);
      return {};
    }
    reason += message("; not on {}: {}", other, fallback.refusal);
  }
  return reason;
}

// Why a convolution does not use the method that was asked for, if so.
std::string unserved_method(const Network& network, const NodeRecord& record,
                            const GraphContext& context) {
  const ConvolutionMethod wanted = record.hints.convolution;
  if (wanted == ConvolutionMethod::AUTOMATIC || record.hints.target == TargetHint::REFERENCE ||
      descriptor_of<Conv>(*record.node) == nullptr ||
      ask(network, record, context, record.hints.target).signature.convolution == wanted) {
    return {};
  }
  static constexpr std::array kNames = {"automatic", "GEMM", "direct", "Winograd"};
  return message("{} has no {} method for this convolution", record.hints.target,
                 kNames.at(static_cast<std::size_t>(wanted)));
}

void fail_on_any(const std::vector<std::string>& problems) {
  require(problems.empty(), "the graph cannot run:\n  {}", join(problems, "\n  "));
}

}  // namespace

void place(Network& network, const GraphContext& context, bool strict,
           const std::vector<ValueId>& on_device) {
  std::vector<std::string> problems;
  for (NodeRecord& record : network.nodes) {
    const std::string problem = settle(network, record, context, strict);
    if (!problem.empty()) problems.push_back(record.label() + ": " + problem);
  }
  fail_on_any(problems);

  place_runs(network, context, on_device);

  for (NodeRecord& record : network.nodes) {
    if (const std::string reason = unserved_method(network, record, context); !reason.empty()) {
      record.add_note(reason);
      if (strict) problems.push_back(record.label() + ": " + reason);
    }
  }
  fail_on_any(problems);
}

}  // namespace weft
