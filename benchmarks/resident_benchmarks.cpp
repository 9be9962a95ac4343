// Times whole networks on the OpenCL device, with their tensors resident there:
//
//   resident_benchmarks [--profile] [--roofline] [--without=IDEA]... [--batch=N]...
//                       [--precision=f32|f16|bf16]... MODEL...
//
// A model has one float32 input and one output; both are held row-major, in the type of the
// precision. A quantised model runs in integers with f32. The result of the timed runs must agree
// with the CPU's in float32, for the same input.
//
// --profile adds each step's time on the device and its rates, and --roofline the same for each
// kind of step. An IDEA is units (matrix units), split (float32 on them), shares (split reductions
// on them), warpgroups, fusion (all of it, epilogues too), blocks, windows, means, excitations,
// shuffles or siblings.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>
#include <map>

#include <weft/import.hpp>
#include <weft/opencl.hpp>
#include <weft/weft.hpp>

#include "benchmarks/support/step_rates.hpp"
#include "compute/message.hpp"
#include "graph/model_state.hpp"
#include "kernels_cl/runtime/extensions.hpp"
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
  bool roofline = false;
  bool units = true;
  bool split = true;
  bool shares = true;
  bool warpgroups = true;
  bool fusion = true;
  LaunchFusions fusions;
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
                  const GraphContext& context, const Options& options = {}) {
  Graph graph;
  graph.hints() = hints;
  const Value x = cast(graph.input_like("x", input), DataType::F32);
  graph.output("y", cast(file({x}).at(0), input.type));
  ModelState model(GraphState::of(graph), context, {.strict = true, .fuse = options.fusion});
  model.launch_fusions = options.fusions;
  return ModelState::publish(std::move(model));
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
  Session cpu{compile_for(file, {DataType::F32, shape}, {TargetHint::CPU}, context)};

  bool agree = true;
  for (const auto& [name, precision, type, tolerance] : options.arithmetics) {
    const Tensor image = test::Random().tensor({type, shape});
    const Tensor floats(TensorInfo{DataType::F32, shape});
    store_reals(to_reals(image), floats);
    cpu.run({{"x", floats}});
    const Tensor result(TensorInfo{type, cpu.output("y").info.shape});
    const opencl::Memory input = device.allocate(image.info.bytes(), image.data);
    const opencl::Memory output = device.allocate(result.info.bytes(), Tensor(result.info).data);
    const Binding x{"x", input.buffer(), image.info};
    const Binding y{"y", output.buffer(), result.info};
    const GraphHints hints{.target = TargetHint::OPENCL, .precision = precision};
    Session session{compile_for(file, image.info, hints, context, options)};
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
    if (!options.profile && !options.roofline) continue;
    const std::vector<StepRate> rates = measure_steps(session, x, y);
    if (options.profile) std::cout << format_rates(rates);
    if (options.roofline) std::cout << format_rates(by_kind(rates));
  }
  return agree;
}

Options parse(std::span<char*> words) {
  Options options;
  const std::map<std::string, bool*> ideas{{"units", &options.units},
                                           {"split", &options.split},
                                           {"shares", &options.shares},
                                           {"warpgroups", &options.warpgroups},
                                           {"fusion", &options.fusion},
                                           {"blocks", &options.fusions.blocks},
                                           {"windows", &options.fusions.windows},
                                           {"means", &options.fusions.means},
                                           {"excitations", &options.fusions.excitations},
                                           {"shuffles", &options.fusions.shuffles},
                                           {"siblings", &options.fusions.siblings}};
  for (const std::string word : words) {
    const std::string value = word.substr(word.find('=') + 1);
    const auto* arithmetic = std::ranges::find(kArithmetics, value, &Arithmetic::name);
    if (word == "--profile") {
      options.profile = true;
    } else if (word == "--roofline") {
      options.roofline = true;
    } else if (word.starts_with("--without=") && ideas.contains(value)) {
      *ideas.at(value) = false;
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
  if (!options.units) info.matrix_units = opencl::MatrixUnits::NONE;
  info.splits_float32 = options.split;
  if (const std::size_t at = info.extensions.find(opencl::kLongAtomics);
      !options.shares && at != std::string::npos) {
    info.extensions.erase(at, opencl::kLongAtomics.size());
  }
  if (!options.warpgroups) info.has_warpgroups = false;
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
