#include "support/driver.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>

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
    std::cerr << "error: " << error.what() << '\n';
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
  for (double spent = 0; spent < kBudget && times.size() < kMostRuns; spent += times.back()) {
    times.push_back(milliseconds_of([&] { session.run(inputs); }));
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
  std::ostringstream summary;
  bool all_agree = true;
  for (const TargetHint target : available_targets()) {
    const GraphContext context{{.target = target}};
    const Model model = compile(graph, context, {.strict = true});
    std::optional<Session> session;
    const double ready = milliseconds_of([&] { session.emplace(model); });
    std::cout << "Plan for " << target_name(context) << ":\n"
              << session->plan() << '\n'
              << std::flush;

    const double run = median_milliseconds(*session, inputs);
    const double error = relative_error(session->output(model.outputs().front().name), expected);
    all_agree = all_agree && error <= 1e-4;
    summary << target_name(context) << ": ready in " << std::fixed << std::setprecision(0) << ready
            << " ms, " << std::setprecision(2) << run << " ms a run, " << std::scientific
            << std::setprecision(1) << error << " from " << source << '\n';
  }
  std::cout << summary.str();
  if (!all_agree) throw Error("a target differs from " + source + " by more than 1e-4");
}

}  // namespace examples
