#pragma once

#include <chrono>

#include <weft/opencl_target.hpp>
#include <weft/profile.hpp>

namespace weft {

// Fills a profile step by step. Without a profile it only runs the steps.
class StepTimer {
 public:
  explicit StepTimer(Profile* profile) : profile_(profile) {
    if (profile_ != nullptr) origin_ = std::chrono::steady_clock::now();
  }

  // With a `queue`, the time is that of the commands which `run` enqueues. Only a profile calls
  // `row`, for the step's row of the plan.
  template <class Row, class Run>
  void time(const Row& row, opencl::Queue* queue, const Run& run) const {
    if (profile_ == nullptr) return run();
    if (queue != nullptr) queue->start_timing();
    const double start = microseconds();
    run();
    const double duration = queue ? device_microseconds(*queue) : microseconds() - start;
    profile_->entries.push_back({row(), start, duration});
  }

 private:
  double microseconds() const {
    const auto elapsed = std::chrono::steady_clock::now() - origin_;
    return std::chrono::duration<double, std::micro>(elapsed).count();
  }

  static double device_microseconds(opencl::Queue& queue) {
    double total = 0;
    for (const opencl::Interval& command : queue.stop_timing()) {
      total += 1e-3 * static_cast<double>(command.end - command.start);
    }
    return total;
  }

  Profile* profile_;
  std::chrono::steady_clock::time_point origin_;
};

}  // namespace weft
