#include "compute/threads/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>

#include "compute/message.hpp"

namespace weft {

std::vector<Core> allowed_cores() {
  cpu_set_t mask;
  require(sched_getaffinity(0, sizeof mask, &mask) == 0, "cannot read the CPU affinity mask");
  std::vector<Core> cores;
  for (int id = 0; id < CPU_SETSIZE; ++id) {
    if (!CPU_ISSET(id, &mask)) continue;
    long capacity = 0;
    std::ifstream(message("/sys/devices/system/cpu/cpu{}/cpu_capacity", id)) >> capacity;
    cores.push_back({id, capacity});
  }
  return cores;
}

std::vector<int> big_cores(std::span<const Core> cores) {
  const long fastest = std::ranges::max(cores, {}, &Core::capacity).capacity;
  const long slowest = std::ranges::min(cores, {}, &Core::capacity).capacity;
  const bool has_little_cores = 4 * slowest < 3 * fastest;
  std::vector<int> ids;
  for (const Core& core : cores) {
    if (!has_little_cores || core.capacity > slowest) ids.push_back(core.id);
  }
  return ids;
}

std::optional<int> cpu_quota() {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) return std::nullopt;
  return static_cast<int>(std::max(1L, quota / period));
}

}  // namespace weft
