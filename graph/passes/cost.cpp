#include "graph/passes/cost.hpp"

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

// Sustained operations per second and core. AVX-512 and AVX2 are a Zen 4's; the others are guesses.
double core_rate(cpu::Isa isa) {
  switch (isa) {
    case cpu::Isa::AVX512: return 100e9;
    case cpu::Isa::AVX2: return 80e9;
    case cpu::Isa::NEON: return 25e9;
    case cpu::Isa::PORTABLE: break;
  }
  return 15e9;
}

// Guesses, between a phone and a server.
constexpr double kHostBytesPerSecond = 25e9;
constexpr double kBusBytesPerSecond = 10e9;

}  // namespace

double cpu_seconds(const Work& work, const GraphContext& context) {
  const double threads = context.thread_pool().threads();
  return std::max(work.operations / (threads * core_rate(context.cpu_device().isa)),
                  work.bytes / (kHostBytesPerSecond * std::sqrt(threads)));
}

double opencl_seconds(const Work& work, const opencl::DeviceInfo& device) {
  // A compute unit of a discrete GPU has about 128 lanes and one of an integrated GPU about 32; a
  // kernel sustains about a third of two operations per lane and cycle.
  const double lanes = device.compute_units * (device.shares_host_memory ? 32.0 : 128.0);
  const double rate = lanes * std::max(device.megahertz, 500) * 1e6 * 2 / 3;
  const double bandwidth = device.shares_host_memory ? kHostBytesPerSecond : lanes * 1e8;
  return std::max(work.operations / rate, work.bytes / bandwidth);
}

double transfer_seconds(double bytes, const opencl::DeviceInfo& device) {
  return kWaitSeconds +
         bytes / (device.shares_host_memory ? kHostBytesPerSecond : kBusBytesPerSecond);
}

}  // namespace weft
