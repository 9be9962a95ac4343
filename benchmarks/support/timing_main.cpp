// Times each case as NAME/cpu (one thread), NAME/cpu_all (every core) and NAME/opencl. The label
// names the kernel and the device. --unchecked skips the comparison with the reference.
#include "benchmarks/support/prepared_case.hpp"
#include "benchmarks/support/report.hpp"

namespace weft::bench {
namespace {

void time_on_cpu(benchmark::State& state, const Case& benchmark, int thread_count, bool checked) {
  const auto threads = make_thread_pool(thread_count);
  PreparedCase prepared(benchmark, threads.get(), nullptr);
  if (checked) prepared.check();
  const Ceiling ceiling = cpu_ceiling(benchmark.bound, prepared.work(), *threads);
  report(state, [&] { prepared.run(); }, nullptr, benchmark.bound, prepared.work(), ceiling);
  state.SetLabel(prepared.kernel() + " on " + to_string(cpu::Device().isa));
}

void time_on_opencl(benchmark::State& state, const Case& benchmark, bool checked) {
  static const auto device = opencl::open_device();
  PreparedCase prepared(benchmark, nullptr, device.get());
  if (checked) prepared.check();
  opencl::Queue* queue = prepared.queue();
  const Ceiling ceiling = opencl_ceiling(benchmark.bound, prepared.work(), *device, *queue);
  report(state, [&] { prepared.run(); }, queue, benchmark.bound, prepared.work(), ceiling);
  state.SetLabel(prepared.kernel() + " on " + device->info().name);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  using namespace weft::bench;
  benchmark::Initialize(&argc, argv);
  const bool checked = argc != 2 || std::string_view(argv[1]) != "--unchecked";
  if (checked && benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;

  const std::vector<Case> all = cases();
  for (const Case& one : all) {
    add_benchmark(one.name + "/cpu", [&](auto& state) { time_on_cpu(state, one, 1, checked); });
    add_benchmark(one.name + "/cpu_all", [&](auto& state) { time_on_cpu(state, one, 0, checked); });
    if (WEFT_HAS_OPENCL) {
      add_benchmark(one.name + "/opencl",
                    [&](auto& state) { time_on_opencl(state, one, checked); });
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
