#include "benchmarks/support/ceilings.hpp"

#include <atomic>
#include <chrono>
#include <cstring>

#include <weft/opencl_kernel.hpp>

#include "benchmarks/support/ceiling_kernels.hpp"
#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/extensions.hpp"

#if WEFT_HAS_OPENCL
#include "ceilings.cl.hpp"
#endif

namespace weft::bench {
namespace {

CodeCeiling code_ceiling() {
  using enum cpu::Extension;
  const cpu::Device device;
  return cpu::first_extended_kernels<CodeCeiling, I8MM, DOTPROD, VNNI>(device).value_or(
      cpu::kernels<CodeCeiling>(device.isa));
}

// Enough runs for a clock, after one that warms the caches.
double warm_seconds(const std::function<void()>& run, double bytes, opencl::Queue* queue) {
  run();
  return seconds_per_run(run, 1 + static_cast<int>(4e6 / (bytes + 4e3)), queue);
}

}  // namespace

double seconds_per_run(const std::function<void()>& run, int repeats, opencl::Queue* queue) {
  if (queue != nullptr) queue->start_timing();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) run();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (queue == nullptr) return elapsed.count() / repeats;
  const std::vector<opencl::Interval> commands = queue->stop_timing();
  require(!commands.empty(), "the function enqueued nothing");
  return 1e-9 * static_cast<double>(commands.back().end - commands.front().start) / repeats;
}

Ceiling cpu_ceiling(Bound bound, double work, IThreadPool& threads) {
  const auto kernels = cpu::kernels<CeilingKernels>(cpu::Device().isa);
  const int pieces = threads.threads();
  if (counts_operations(bound)) {
    const auto multiply_add =
        bound == Bound::CODES ? code_ceiling().multiply_add : kernels.multiply_add;
    return [=, &threads] {
      std::atomic<double> operations = 0;
      const auto piece = [&](std::int64_t, int) { operations += multiply_add(100'000); };
      const double seconds =
          seconds_per_run([&] { threads.parallel_for(pieces, piece); }, 1, nullptr);
      return operations / seconds;
    };
  }
  const auto bytes = static_cast<std::int64_t>(bound == Bound::COPY ? work / 2 : work);
  const Tensor from(TensorInfo{DataType::U8, {bytes}});
  const Tensor to(TensorInfo{DataType::U8, {bound == Bound::READ ? 0 : bytes}});
  std::memset(from.data, 0x5a, bytes);
  return [=, &threads] {
    const auto piece = [&](std::int64_t index, int /*thread*/) {
      const Range range = piece_of(bytes, pieces, index);
      const char* source = static_cast<const char*>(from.data) + range.begin;
      if (bound == Bound::READ) return kernels.read(source, range.size());
      char* const target = static_cast<char*>(to.data) + range.begin;
      bound == Bound::COPY ? std::memcpy(target, source, range.size())
                           : std::memset(target, 0x5a, range.size());
    };
    return work / warm_seconds([&] { threads.parallel_for(pieces, piece); }, work, nullptr);
  };
}

#if WEFT_HAS_OPENCL
Ceiling opencl_ceiling(Bound bound, double work, const opencl::Device& device,
                       opencl::Queue& queue) {
  const bool arithmetic = counts_operations(bound);
  opencl::Kernel kernel(device, {kCeilingsCl}, arithmetic ? "multiply_add" : "copy");
  const std::int64_t group = std::min<std::int64_t>(256, kernel.max_group());
  const Invocation call{{}, {}, {}, nullptr, &queue};
  const std::int64_t vectors = arithmetic ? 1 : ceil_div(static_cast<std::int64_t>(work), 32);
  const std::vector<char> contents(16 * vectors, 0x5a);
  const opencl::Memory from = device.allocate(contents.size(), contents.data());
  const opencl::Memory to = device.allocate(contents.size());
  if (arithmetic) {
    constexpr int kRounds = 512;
    const auto grid = opencl::Grid::linear(device.info().compute_units * 24 * group, group);
    return [=]() mutable {
      const auto run = [&] { kernel.launch(call, grid, to.buffer(), 0.731F, kRounds); };
      return 128.0 * kRounds * grid.items[0] / seconds_per_run(run, 1, call.queue);
    };
  }
  return [=]() mutable {
    const auto run = [&] {
      kernel.launch(call, opencl::Grid::linear(vectors, group), from.buffer(), to.buffer(),
                    vectors);
    };
    return work / warm_seconds(run, work + 1e5, call.queue);
  };
}
#else
Ceiling opencl_ceiling(Bound, double, const opencl::Device&, opencl::Queue&) {
  fail("this build has no OpenCL");
}
#endif

}  // namespace weft::bench
