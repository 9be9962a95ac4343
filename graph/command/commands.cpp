#include "graph/command/commands.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/command/job.hpp"
#include "graph/command/progress.hpp"
#include "graph/inspect/json_string.hpp"
#include "graph/inspect/table.hpp"

namespace weft::command {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Only steps that stand for nodes list any.
std::string to_json(const PlanStep& step) {
  const bool has_nodes = step.kind == PlanStep::Kind::COMPUTE || step.kind == PlanStep::Kind::VIEW;
  std::vector<std::string> nodes;
  if (has_nodes) std::ranges::transform(step.nodes, std::back_inserter(nodes), json_string);
  return message(
      R"(  {{"nodes": [{}], "target": "{}", "operators": {}, "kernel": {}, "output": {}, "note": {}}})",
      join(nodes, ", "), step.target, json_string(step.operators), json_string(step.kernel),
      json_string(format_outputs(step)), json_string(step.note));
}

}  // namespace

void run(const Options& options) {
  Job job(options, false);
  Session session = job.make_session();
  job.run_first(session);
  if (!options.output_dir.empty()) std::filesystem::create_directories(options.output_dir);
  int index = 0;
  for (const std::string& name : job.output_names()) {
    const std::filesystem::path path =
        std::filesystem::path(options.output_dir) / message("output_{}.npy", index++);
    const TensorView output = session.output(name);
    save_npy(path, output);
    // With --debug, standard output holds JSON lines alone.
    if (!options.debug) std::cout << format_table({{path, name, to_string(output.info)}});
  }
  job.write_profile(session);
}

void bench(const Options& options) {
  const double budget_ms = 1000 * options.seconds;
  constexpr std::size_t kLeastRuns = 5;
  const Clock::time_point start = Clock::now();
  Job job(options, true);
  Session session = job.make_session();
  const double load_ms = milliseconds_since(start);

  const std::vector<Binding>& inputs = job.inputs();
  const auto time_runs = [&](double budget, std::size_t least) {
    std::vector<double> times;
    for (const auto first = Clock::now();
         times.size() < least || milliseconds_since(first) < budget;) {
      const Clock::time_point before = Clock::now();
      session.run(inputs);
      times.push_back(milliseconds_since(before));
    }
    return times;
  };
  job.run_first(session);
  time_runs(budget_ms / 5, 0);
  std::vector<double> times = time_runs(budget_ms, kLeastRuns);
  std::ranges::sort(times);
  std::cout
      << message(options.json
                     ? R"({{"median_ms": {:.6g}, "min_ms": {:.6g}, "runs": {}, "load_ms": {:.6g}}})"
                     : "median {:.4g} ms, least {:.4g} ms over {} runs; file to ready {:.4g} ms",
                 times[times.size() / 2], times.front(), times.size(), load_ms)
      << '\n';
  job.write_profile(session);
}

void inspect(const Options& options) {
  Job job(options, true);
  Session session = job.make_session();
  // Only a run finds the steps behind a split.
  if (session.plan().steps.back().kind == PlanStep::Kind::SPLIT) session.run(job.inputs());
  const Plan& plan = session.plan();
  if (options.dot) {
    std::cout << to_dot(plan);
  } else if (options.json) {
    std::vector<std::string> steps;
    for (const PlanStep& step : plan.steps) {
      if (step.kind == PlanStep::Kind::INPUT || step.kind == PlanStep::Kind::OUTPUT) continue;
      steps.push_back(to_json(step));
    }
    std::cout << "{\"steps\": [\n" << join(steps, ",\n") << "\n]}\n";
  } else {
    std::cout << plan;
  }
}

void verify(const Options& options) {
  Job job(options, true);
  if (options.strict) compile(job.graph(), job.context(), {.strict = true});
  const auto difference = [&] {
    const Progress progress("comparing with the reference");
    return first_difference(job.graph(), job.context(), job.inputs());
  }();
  if (difference) {
    fail("node \"{}\" is the first to differ from the reference: its output {} is off by {:.2g}",
         difference->node, difference->output_slot, difference->error);
  }
  std::cout << "every node is within 1e-4 of the reference, or one code if quantised\n";
}

void devices() {
  const GraphContext context;
  std::vector<std::vector<std::string>> rows{
      {"cpu", "",
       message("{}, {} threads", context.cpu_device().isa, context.thread_pool().threads())}};
  for (const opencl::DeviceInfo& device : opencl::list_devices()) {
    rows.push_back(
        {"opencl", std::to_string(rows.size() - 1),
         message("{} ({}), {} compute units", device.name, device.platform, device.compute_units)});
  }
  if (rows.size() == 1) rows.push_back({"opencl", "", context.opencl_absence()});
  std::cout << format_table(std::move(rows));
}

}  // namespace weft::command
