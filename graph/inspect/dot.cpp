#include <weft/plan.hpp>

#include "compute/message.hpp"
#include "compute/printable.hpp"
#include "graph/inspect/table.hpp"

namespace weft {
namespace {

// One line of a quoted label. Graphviz expands both backslashes and HTML entities there.
std::string label_line(std::string_view text) {
  constexpr std::size_t kMostBytes =
      500;  // Escaped, five lines fit Graphviz's 16 KiB for a string.
  std::string line;
  for (const char c : printable(text.substr(0, kMostBytes))) {
    if (c == '"' || c == '\\') line += '\\';
    line += c == '&' ? "&amp;" : std::string(1, c);
  }
  if (text.size() > kMostBytes) line += "...";
  return line.empty() ? line : line + "\\n";
}

const char* color_of(TargetHint target) {
  if (target == TargetHint::OPENCL) return "palegreen";
  return target == TargetHint::REFERENCE ? "lightgrey" : "lightblue";
}

const char* shape_of(PlanStep::Kind kind) {
  if (kind == PlanStep::Kind::INPUT || kind == PlanStep::Kind::OUTPUT) return "ellipse";
  return kind == PlanStep::Kind::TRANSFER ? "hexagon" : "box";
}

}  // namespace

std::string to_dot(const Plan& plan) {
  std::string text = message(
      "digraph plan {{\n  label=\"packed weights {}, host arena {}, device arena {}\";\n"
      "  node [style=filled];\n",
      format_bytes(plan.weight_bytes), format_bytes(plan.host_bytes),
      format_bytes(plan.device_bytes));
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    const PlanStep& step = plan.steps[index];
    const std::string label =
        label_line(step.name()) + label_line(message("{} on {}", step.operators, step.target)) +
        label_line(step.kernel) + label_line(format_outputs(step)) + label_line(step.note);
    text += message("  step{} [label=\"{}\", shape={}, fillcolor={}];\n", index, label,
                    shape_of(step.kind), color_of(step.target));
    for (const int source : step.sources) text += message("  step{} -> step{};\n", source, index);
  }
  return text + "}\n";
}

}  // namespace weft
