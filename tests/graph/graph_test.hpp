// What the graph's tests share.
#pragma once

#include <algorithm>

#include <weft/weft.hpp>

#include "tests/fixtures/layouts.hpp"
#include "tests/fixtures/random.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/reals.hpp"
#include "tests/support/targets.hpp"

namespace weft::test {

inline std::vector<TargetHint> fast_targets() {
  if (WEFT_HAS_OPENCL) return {TargetHint::CPU, TargetHint::OPENCL};
  return {TargetHint::CPU};
}

// All tests share one OpenCL context, and so its built programs.
inline GraphContext context_for(TargetHint target, const std::string& device = "opencl") {
  return GraphContext{{.target = target,
                       .threads = 2,
                       .opencl_device = WEFT_HAS_OPENCL ? opencl_device(device) : nullptr}};
}

inline Session session_for(const Graph& graph, TargetHint target,
                           const CompileOptions& options = {.strict = true}) {
  return Session{compile(graph, context_for(target), options)};
}

// Output "y" for input "x".
inline Tensor result_of(Session& session, const Tensor& x) {
  session.run({{"x", x}});
  return Tensor::copy_of(session.output("y"));
}

inline Tensor result_on(TargetHint target, const Graph& graph, const Tensor& x) {
  Session session = session_for(graph, target);
  return result_of(session, x);
}

inline auto count_steps(const Plan& plan, PlanStep::Kind kind) {
  return std::ranges::count(plan.steps, kind, &PlanStep::kind);
}

// An operator from outside the library: x + amount, on row-major tensors, on the host only.
struct Shift : INode {
  float amount = 1;
  float error_on_cpu = 0;
  std::optional<TargetHint> insists_on;

  Description describe() const override { return {"shift", "by " + std::to_string(amount)}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<Shift>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands inputs) const override { return {inputs[0]}; }
  TargetHint override_target_hint(TargetHint hint) const override {
    return insists_on.value_or(hint);
  }

  Selection select_kernel(const GraphContext& /*context*/, const GraphHints& hints,
                          Signature signature) const override {
    if (hints.target == TargetHint::OPENCL) return {.refusal = "shift has no OpenCL kernel"};
    signature.inputs[0].lay_out_as(signature.inputs[0].row_major());
    signature.outputs[0] = signature.outputs[0].row_major();
    const float shift = amount + (hints.target == TargetHint::CPU ? error_on_cpu : 0);
    return select_plain_loops(signature, [shift](Views in, Views out) {
      std::ranges::transform(in[0].elements<float>(), out[0].elements<float>().begin(),
                             [&](float x) { return x + shift; });
    });
  }

  Value operator()(const Value& x) const { return add_node(clone(), {x}).front(); }
};

}  // namespace weft::test
