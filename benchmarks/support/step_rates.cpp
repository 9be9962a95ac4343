#include "benchmarks/support/step_rates.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "compute/message.hpp"
#include "graph/inspect/table.hpp"

namespace weft::bench {
namespace {

double bytes_of(const PlanStep& step) {
  double bytes = 0;
  for (const TensorInfo& output : step.outputs) bytes += static_cast<double>(output.bytes());
  return bytes;
}

// "mma gemm > max pool" for "mma gemm 128x64 > max pool".
std::string kind_of(std::string_view kernel) {
  std::string kind;
  for (const auto& letters : std::views::split(kernel.substr(0, kernel.find(',')), ' ')) {
    const std::string word(letters.begin(), letters.end());
    if (word.find_first_of("0123456789") != std::string::npos) continue;
    kind += (kind.empty() ? "" : " ") + (word == "x" ? "several" : word);
  }
  return kind;
}

}  // namespace

std::vector<StepRate> measure_steps(Session& session, const Binding& x, const Binding& y) {
  std::vector<StepRate> steps;
  for (const auto& [step, start, duration] : session.profile({x}, {y}).entries) {
    double bytes = bytes_of(step);
    for (const int source : step.sources) bytes += bytes_of(session.plan().steps[source]);
    steps.push_back({step.kernel, message("{} to {}", step.operators, format_outputs(step)),
                     duration, step.operations, bytes});
  }
  for (int run = 0; run < 3; ++run) {
    const Profile next = session.profile({x}, {y});
    for (std::size_t i = 0; i < steps.size(); ++i) {
      steps[i].microseconds = std::min(steps[i].microseconds, next.entries[i].duration_us);
    }
  }
  return steps;
}

std::vector<StepRate> by_kind(const std::vector<StepRate>& steps) {
  std::map<std::string, std::vector<StepRate>> kinds;
  for (const StepRate& step : steps) kinds[kind_of(step.kernel)].push_back(step);
  std::vector<StepRate> sums;
  for (const auto& [kind, members] : kinds) {
    StepRate& sum = sums.emplace_back(StepRate{kind, message("{} steps", members.size())});
    for (const StepRate& step : members) {
      sum.microseconds += step.microseconds;
      sum.operations += step.operations;
      sum.bytes += step.bytes;
    }
  }
  std::ranges::sort(sums, std::greater{}, &StepRate::microseconds);
  return sums;
}

std::string format_rates(const std::vector<StepRate>& steps) {
  std::vector<std::vector<std::string>> rows{{"", "kernel", "us", "TFLOP/s", "TB/s", ""}};
  for (const auto& [kernel, what, microseconds, operations, bytes] : steps) {
    rows.push_back({"", kernel, message("{:.1f}", microseconds),
                    message("{:.1f}", 1e-6 * operations / microseconds),
                    message("{:.2f}", 1e-6 * bytes / microseconds), what});
  }
  return format_table(rows);
}

}  // namespace weft::bench
