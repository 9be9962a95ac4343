// Runs a model 100,000 times with changing shapes on each target, and then leaves its session idle.
// It fails if memory grows or the idle process works.
//
//   soak [RUNS]
#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <fstream>
#include <iostream>
#include <thread>

#include <weft/weft.hpp>

#include "compute/message.hpp"
#include "tests/fixtures/random.hpp"

namespace weft {
namespace {

constexpr std::int64_t kMostBatch = 4;
constexpr std::int64_t kLeastSide = 4;
constexpr std::int64_t kMostSide = 24;
constexpr std::int64_t kChannels = 16;

// The plans that a session happens to hold differ by less than this.
constexpr double kMostGrowthMib = 1;
constexpr double kMostIdleMs = 1;

// Every plan has weights of its own, besides the model's.
Value with_weights_for_the_width(const Value& x) {
  const auto build = [](const std::vector<Value>& in) {
    return std::vector{linear(in[0], test::Random().floats({8, in[0].shape()[3]}))};
  };
  return add_layer({.build = build, .reads_shapes = true}, {x}).front();
}

Graph network() {
  test::Random random;
  Graph graph;
  Value x = graph.input("x", {{"batch", 1}, kChannels, {"height", 8}, {"width", 8}});
  x = relu(conv2d(x, random.floats({kChannels, kChannels, 3, 3}), {}, {.padding = {1, 1}}) + x);
  x = with_weights_for_the_width(max_pool(x, {.window = {2, 2}, .stride = {2, 2}}));
  x = linear(reduce_mean(x, {2, 3}), random.floats({4096, kChannels}));
  graph.output("y", first_rows(x, graph.input("rows", {}, DataType::I32)));
  return graph;
}

struct Usage {
  double heap_mib;
  double resident_mib;

  static Usage now() {
    malloc_trim(0);
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return {static_cast<double>(mallinfo2().uordblks) / (1 << 20),
            pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20)};
  }
};

double cpu_ms_in_an_idle_second() {
  using namespace std::chrono_literals;
  std::this_thread::sleep_for(100ms);
  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(1s);
  return 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// The shape changes with every run. One run in five brings a new one in among the recent ones.
bool holds_up(TargetHint target, long runs) {
  test::Random random;
  Session session{compile(network(), GraphContext{{.target = target}})};
  const Tensor pixels = random.floats({kMostBatch, kChannels, kMostSide, kMostSide});
  std::vector<Shape> recent(5, pixels.info.shape);
  const auto run = [&](long count) {
    for (long i = 0; i < count; ++i) {
      Shape& shape = recent[i % 5];
      if (random.integer(0, 4) == 0) {
        shape = {random.integer(1, kMostBatch), kChannels, random.integer(kLeastSide, kMostSide),
                 random.integer(kLeastSide, kMostSide)};
      }
      const auto rows = static_cast<std::int32_t>(random.integer(0, shape[0]));
      session.run({{"x", TensorView(pixels.data, {DataType::F32, shape})},
                   {"rows", TensorView(&rows, Shape{})}});
    }
  };
  run(runs / 5);
  const Usage warm = Usage::now();
  run(runs - runs / 5);
  const Usage last = Usage::now();
  const double idle_ms = cpu_ms_in_an_idle_second();
  std::cout << message(
                   "{}: from run {} to {}, heap {:.2f} to {:.2f} MiB, resident {:.2f} to {:.2f} "
                   "MiB; {:.3f} ms of CPU in an idle second",
                   target, runs / 5, runs, warm.heap_mib, last.heap_mib, warm.resident_mib,
                   last.resident_mib, idle_ms)
            << '\n'
            << std::flush;
  return last.heap_mib - warm.heap_mib < kMostGrowthMib &&
         last.resident_mib - warm.resident_mib < kMostGrowthMib && idle_ms < kMostIdleMs;
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) {
  const long runs = argc > 1 ? std::stol(argv[1]) : 100'000;
  const bool on_cpu = weft::holds_up(weft::TargetHint::CPU, runs);
  const bool on_opencl =
      weft::opencl::list_devices().empty() || weft::holds_up(weft::TargetHint::OPENCL, runs);
  return on_cpu && on_opencl ? 0 : 1;
}
