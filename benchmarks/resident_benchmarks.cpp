// Times whole networks on the OpenCL device, with their tensors resident there:
//
//   resident_benchmarks [--profile] [--split] [--batch=N]... [--precision=f32|f16|bf16]... MODEL...
//
// A model has one float32 input and one output; both are held row-major, in the type of the
// precision. The result of the timed runs must agree with the CPU's in float32. --profile adds each
// step's time on the device, and its rates. --split lets float32 use matrix units.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>

#include <weft/import.hpp>
#include <weft/opencl.hpp>
#include <weft/weft.hpp>

#include "compute/message.hpp"
#include "graph/inspect/table.hpp"
#include "tests/fixtures/random.hpp"

namespace weft::bench {
namespace {

struct Arithmetic {
  std::string_view name;
  Precision precision;
  DataType type;
  double tolerance;
};

constexpr std::array kArithmetics = {Arithmetic{"f32", Precision::F32, DataType::F32, 1e-4},
                                     Arithmetic{"f16", Precision::F16, DataType::F16, 1e-2},
                                     Arithmetic{"bf16", Precision::BF16, DataType::BF16, 1e-1}};

struct Options {
  bool profile = false;
  bool split = false;
  std::vector<std::int64_t> batches;
  std::vector<Arithmetic> arithmetics;
  std::vector<std::string> models;
};

double microseconds(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  const auto elapsed = std::chrono::steady_clock::now() - start;
  return std::chrono::duration<double, std::micro>(elapsed).count();
}

double median_microseconds(const std::function<void()>& run) {
  std::array<double, 9> times{};
  run();
  for (double& time : times) time = microseconds(run);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Model compile_for(const ImportedModel& file, const TensorInfo& input, const GraphHints& hints,
                  const GraphContext& context) {
  Graph graph;
  graph.hints() = hints;
  const Value x = cast(graph.input_like("x", input), DataType::F32);
  graph.output("y", cast(file({x}).at(0), input.type));
  return compile(graph, context, {.strict = true});
}

double bytes_of(const PlanStep& step) {
  double bytes = 0;
  for (const TensorInfo& output : step.outputs) bytes += static_cast<double>(output.bytes());
  return bytes;
}

// Each step's least time in a few runs. The bytes are those of its results and its sources'.
void print_profile(Session& session, const Binding& x, const Binding& y) {
  Profile best = session.profile({x}, {y});
  for (int run = 0; run < 3; ++run) {
    const Profile next = session.profile({x}, {y});
    for (std::size_t i = 0; i < best.entries.size(); ++i) {
      best.entries[i].duration_us =
          std::min(best.entries[i].duration_us, next.entries[i].duration_us);
    }
  }
  std::vector<std::vector<std::string>> rows{
      {"", "operators", "kernel", "output", "us", "TFLOP/s", "TB/s"}};
  for (const auto& [step, start, duration] : best.entries) {
    double bytes = bytes_of(step);
    for (const int source : step.sources) bytes += bytes_of(session.plan().steps[source]);
    rows.push_back({"", step.operators, step.kernel, format_outputs(step),
                    message("{:.1f}", duration),
                    message("{:.1f}", 1e-6 * step.operations / duration),
                    message("{:.2f}", 1e-6 * bytes / duration)});
  }
  std::cout << format_table(rows);
}

// Runs that queue up, as a replayed CUDA graph does; one run with its wait; and from host to host.
std::string time_runs(Session& session, const Tensor& image, const Binding& x, const Binding& y) {
  constexpr int kQueued = 8;
  const double host = median_microseconds([&] { session.run({{"x", image}}); });
  const double single = median_microseconds([&] { session.run({x}, {y}); });
  const double queued = median_microseconds([&] {
    for (int i = 0; i < kQueued; ++i) clReleaseEvent(opencl::run_async(session, {x}, {y}));
    session.wait();
  });
  return message("queued {:7.0f} us, single {:7.0f} us, host to host {:7.0f} us", queued / kQueued,
                 single, host);
}

// Gives whether all results agree.
bool time_model(const std::string& path, std::int64_t batch, const Options& options,
                const GraphContext& context) {
  const opencl::Device& device = *context.opencl_device();
  const ImportedModel file = load_model(path);
  Shape shape = file.inputs().at(0).info.shape;
  shape[0] = batch;
  const Tensor floats = test::Random().floats(shape);
  Session cpu{compile_for(file, floats.info, {TargetHint::CPU}, context)};
  cpu.run({{"x", floats}});

  bool agree = true;
  for (const auto& [name, precision, type, tolerance] : options.arithmetics) {
    const Tensor image = test::Random().tensor({type, shape});
    const Tensor result(TensorInfo{type, cpu.output("y").info.shape});
    const opencl::Memory input = device.allocate(image.info.bytes(), image.data);
    const opencl::Memory output = device.allocate(result.info.bytes(), Tensor(result.info).data);
    const Binding x{"x", input.buffer(), image.info};
    const Binding y{"y", output.buffer(), result.info};
    Session session{compile_for(file, image.info,
                                {.target = TargetHint::OPENCL, .precision = precision}, context)};
    const std::string times = time_runs(session, image, x, y);

    const auto queue = device.make_queue();
    queue->read(output.buffer(), result.data, result.info.bytes());
    queue->finish();
    const double error = relative_error(result, cpu.output("y"));
    agree = agree && error <= tolerance;
    std::cout << message("{:<20} batch {:<2} {:<4} {}, error {:.1e}{}\n",
                         std::filesystem::path(path).stem().string(), batch, name, times, error,
                         error <= tolerance ? "" : " WRONG")
              << std::flush;
    if (options.profile) print_profile(session, x, y);
  }
  return agree;
}

Options parse(std::span<char*> words) {
  Options options;
  for (const std::string word : words) {
    const std::string value = word.substr(word.find('=') + 1);
    const auto* arithmetic = std::ranges::find(kArithmetics, value, &Arithmetic::name);
    if (word == "--profile") {
      options.profile = true;
    } else if (word == "--split") {
      options.split = true;
    } else if (word.starts_with("--batch=")) {
      options.batches.push_back(std::stoi(value));
    } else if (word.starts_with("--precision=") && arithmetic != kArithmetics.end()) {
      options.arithmetics.push_back(*arithmetic);
    } else {
      require(!word.starts_with("--"), "unknown option {}", word);
      options.models.push_back(word);
    }
  }
  require(!options.models.empty(), "name at least one model file");
  if (options.batches.empty()) options.batches = {1, 32};
  if (options.arithmetics.empty()) options.arithmetics = {kArithmetics[0], kArithmetics[1]};
  return options;
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) try {
  using namespace weft;
  const bench::Options options = bench::parse({argv + 1, argv + argc});
  const auto device = opencl::open_device();
  opencl::DeviceInfo info = device->info();
  info.splits_float32 = options.split;
  const GraphContext context{{.opencl_device = device->posing_as(info)}};
  std::cout << context.opencl_device()->info().name << '\n';
  bool agree = true;
  for (const std::string& model : options.models) {
    for (const std::int64_t batch : options.batches) {
      agree = bench::time_model(model, batch, options, context) && agree;
    }
  }
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
