// Times a few graphs, host to host, with no hint, all on the CPU and all on OpenCL. Exits with
// status 1 if no hint is more than 10% behind the better of the two.
#include <algorithm>
#include <chrono>
#include <iostream>

#include "compute/message.hpp"
#include "graph/inspect/table.hpp"
#include "networks/alexnet.hpp"
#include "networks/rcnn_head.hpp"
#include "support/driver.hpp"

namespace weft::bench {
namespace {

using examples::Layers;

struct Case {
  std::string name;
  Shape input;
  std::function<Value(const Value&, Layers&)> build;
};

Value tiny(const Value& x, Layers& layers) {
  return softmax(layers.linear(relu(layers.linear(x, "hidden", 32)), "classes", 10));
}

Value detection_scores(const Value& features, Layers& layers) {
  return examples::rcnn::detect(features, layers).scores;
}

// The median of a tenth of a second of runs.
double median_microseconds(Session& session, Bindings inputs) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (const auto end = Clock::now() + std::chrono::milliseconds(100); Clock::now() < end;) {
    const auto start = Clock::now();
    session.run(inputs);
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::string places_of(const Plan& plan) {
  const auto count = [&](TargetHint target) {
    return std::ranges::count_if(plan.steps, [&](const PlanStep& step) {
      return step.kind == PlanStep::Kind::COMPUTE && step.target == target;
    });
  };
  return message("{} on cpu, {} on opencl", count(TargetHint::CPU), count(TargetHint::OPENCL));
}

// Adds a row, and gives the time with no hint over the better of the others. The three take turns.
double compare(const Case& chosen, const GraphContext& context,
               std::vector<std::vector<std::string>>& rows) {
  const Tensor x = examples::seeded_tensor(chosen.input, 0);
  std::vector<Session> sessions;
  for (const TargetHint target : {TargetHint::DONT_CARE, TargetHint::CPU, TargetHint::OPENCL}) {
    Graph graph;
    Layers layers;
    graph.hints().target = target;
    graph.output("y", chosen.build(graph.input_like("x", x.info), layers));
    Session& session = sessions.emplace_back(compile(graph, context, {.strict = true}));
    session.run({{"x", x}});
    const double error = relative_error(session.output("y"), sessions[0].output("y"));
    require(error <= 1e-4, "{} on {} is off by {}", chosen.name, target, error);
  }
  std::vector<double> least(sessions.size(), 1e30);
  for (int round = 0; round < 5; ++round) {
    for (std::size_t i = 0; i < sessions.size(); ++i) {
      least[i] = std::min(least[i], median_microseconds(sessions[i], {{"x", x}}));
    }
  }
  const double ratio = least[0] / std::min(least[1], least[2]);
  rows.push_back({chosen.name, message("{:.2f}", least[0]), message("{:.2f}", least[1]),
                  message("{:.2f}", least[2]), message("{:.2f}", ratio),
                  places_of(sessions[0].plan())});
  return ratio;
}

void compare_all(const std::vector<std::string>& arguments) {
  require(arguments.size() <= 1, "usage: placement_benchmarks [DEVICE]");
  const GraphContext context{{.device = arguments.empty() ? "0" : arguments[0]}};
  std::vector<std::vector<std::string>> rows{
      {"graph", "no hint, us", "cpu, us", "opencl, us", "ratio", "steps with no hint"}};
  using namespace examples::rcnn;
  const Shape features{1, kChannels, kHeight / kStride, kWidth / kStride};
  double worst = 0;
  for (const Case& next :
       {Case{"tiny", {1, 16}, tiny}, Case{"alexnet", {1, 3, 227, 227}, examples::alexnet},
        Case{"detection head", features, detection_scores}}) {
    worst = std::max(worst, compare(next, context, rows));
  }
  std::cout << context.opencl_device()->info().name << '\n' << format_table(std::move(rows));
  require(worst <= 1.1, "with no hint, a graph takes {:.2f} times its best time", worst);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) { return examples::run_main(argc, argv, weft::bench::compare_all); }
