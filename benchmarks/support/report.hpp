#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <vector>

#include "benchmarks/support/ceilings.hpp"

namespace weft::bench {

// Each benchmark takes this many samples, with a sample of the ceiling before each.
inline constexpr int kSamples = 15;

inline double median(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

// Times `run`, which does `work`, and reports the medians of its time and of the ceiling.
inline void report(benchmark::State& state, const std::function<void()>& run, opencl::Queue* queue,
                   Bound bound, double work, const Ceiling& ceiling) {
  constexpr double kSampleSeconds = 2e-3;
  run();
  const int repeats =
      1 + static_cast<int>(kSampleSeconds / (seconds_per_run(run, 1, queue) + 1e-6));
  std::vector<double> seconds;
  std::vector<double> ceilings;
  for ([[maybe_unused]] const auto iteration : state) {
    for (int sample = 0; sample < kSamples; ++sample) {
      ceilings.push_back(ceiling());
      if (!counts_operations(bound)) run();  // The ceiling's data has displaced the kernel's.
      seconds.push_back(seconds_per_run(run, repeats, queue));
    }
    state.SetIterationTime(median(seconds));
  }
  const double rate = work / median(seconds);
  state.counters[counts_operations(bound) ? "FLOP/s" : "bytes/s"] = rate;
  state.counters["ceiling"] = median(ceilings);
  state.counters["percent"] = 100 * rate / median(ceilings);
}

// Registers a benchmark that calls `report`.
template <class Body>
void add_benchmark(const std::string& name, const Body& body) {
  const auto guarded = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

}  // namespace weft::bench
