#include "support/driver.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace examples {

using namespace weft;

namespace {

double milliseconds_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace

int run_main(int argc, char** argv,
             const std::function<void(const std::vector<std::string>&)>& body) {
  try {
    body({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

std::vector<TargetHint> available_targets() {
  if (opencl::list_devices().empty()) return {TargetHint::CPU};
  return {TargetHint::CPU, TargetHint::OPENCL};
}

std::string target_name(const GraphContext& context) {
  const TargetHint target = context.default_target();
  if (target == TargetHint::OPENCL) return "opencl (" + context.opencl_device()->info().name + ")";
  return to_string(target) + " (" + to_string(context.cpu_device().isa) + ", " +
         std::to_string(context.thread_pool().threads()) + " threads)";
}

double median_milliseconds(Session& session, Bindings inputs) {
  constexpr double kBudget = 1000;
  constexpr std::size_t kMostRuns = 21;
  session.run(inputs);
  std::vector<double> times;
  double spent = 0;
  while (spent < kBudget && times.size() < kMostRuns) {
    spent += times.emplace_back(milliseconds_of([&] { session.run(inputs); }));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Tensor reference_output(const Graph& graph, Bindings inputs) {
  const Model model = compile(graph, GraphContext{{.target = TargetHint::REFERENCE}});
  Session session{model};
  session.run(inputs);
  return Tensor::copy_of(session.output(model.outputs().front().name));
}

void compare_targets(const Graph& graph, Bindings inputs, const TensorView& expected,
                     const std::string& source) {
  struct Outcome {
    std::string target;
    double ready_ms, run_ms, error;
  };
  std::vector<Outcome> outcomes;

  for (const TargetHint target : available_targets()) {
    const GraphContext context{{.target = target}};
    const Model model = compile(graph, context, {.strict = true});
    std::optional<Session> session;
    const double ready = milliseconds_of([&] { session.emplace(model); });
    std::printf("Plan for %s:\n%s\n", target_name(context).c_str(),
                to_string(session->plan()).c_str());
    std::fflush(stdout);

    const double run = median_milliseconds(*session, inputs);
    const double error = relative_error(session->output(model.outputs().front().name), expected);
    outcomes.push_back({target_name(context), ready, run, error});
  }
  for (const auto& [target, ready, run, error] : outcomes) {
    std::printf("%s: ready in %.0f ms, %.2f ms a run, %.1e from %s\n", target.c_str(), ready, run,
                error, source.c_str());
  }
  if (std::ranges::max(outcomes, {}, &Outcome::error).error > 1e-4) {
    throw Error("a target differs from " + source + " by more than 1e-4");
  }
}

}  // namespace examples
