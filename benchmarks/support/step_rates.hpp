// How fast the steps of a plan run.
#pragma once

#include <weft/weft.hpp>

namespace weft::bench {

struct StepRate {
  std::string kernel;
  std::string what;  // The operators and their result, or the number of steps.
  double microseconds = 0;
  double operations = 0;
  double bytes = 0;  // Of its results and its sources'; not of its weights.
};

// Each step's least time in a few runs. A step that is timed alone takes some microseconds longer
// than it does in a queue.
std::vector<StepRate> measure_steps(Session& session, const Binding& x, const Binding& y);

// The sums over steps whose kernels differ only in their numbers, the longest first.
std::vector<StepRate> by_kind(const std::vector<StepRate>& steps);

// An indented table.
std::string format_rates(const std::vector<StepRate>& steps);

}  // namespace weft::bench
