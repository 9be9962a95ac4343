#pragma once

#include <span>

#include "kernels_cl/copy/jobs.hpp"

namespace weft::opencl {

// Several jobs of one kernel, done at once.
class Launch {
 public:
  static constexpr int kMaxInputs = 4;

  // The jobs read no more than `kMaxInputs` inputs.
  Launch(const Device& device, std::span<const Job> jobs, std::uint64_t fill);

  void run(const Invocation& call);

 private:
  Kernel kernel_;
  Grid grid_;
  Memory table_;
  std::vector<int> inputs_;
};

// The fewest launches that do `jobs`.
std::vector<Launch> plan_launches(const Device& device, std::vector<Job> jobs, std::uint64_t fill);

}  // namespace weft::opencl
