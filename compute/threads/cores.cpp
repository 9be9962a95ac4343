#include "compute/threads/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "compute/message.hpp"

namespace weft {

namespace {

// The two numbers that a kernel's file starts with; zero for what is missing. Streams would add a
// quarter of a megabyte to a static program.
std::array<long, 2> numbers_in(const std::string& path) {
  std::array<char, 64> line{};
  if (std::FILE* file = std::fopen(path.c_str(), "re")) {
    line[std::fread(line.data(), 1, line.size() - 1, file)] = '\0';
    std::fclose(file);
  }
  char* rest = nullptr;
  const long first = std::strtol(line.data(), &rest, 10);
  return {first, std::strtol(rest, nullptr, 10)};
}

}  // namespace

std::vector<Core> allowed_cores() {
  cpu_set_t mask;
  require(sched_getaffinity(0, sizeof mask, &mask) == 0, "cannot read the CPU affinity mask");
  std::vector<Core> cores;
  for (int id = 0; id < CPU_SETSIZE; ++id) {
    if (!CPU_ISSET(id, &mask)) continue;
    cores.push_back({id, numbers_in(message("/sys/devices/system/cpu/cpu{}/cpu_capacity", id))[0]});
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
  const auto [quota, period] = numbers_in("/sys/fs/cgroup/cpu.max");
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::max(1L, quota / period));
}

}  // namespace weft
