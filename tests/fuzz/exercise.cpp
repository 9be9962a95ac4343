#include "tests/fuzz/exercise.hpp"

#include <weft/import.hpp>

#include "compute/elements.hpp"
#include "tests/fuzz/input_file.hpp"
#include "tests/fuzz/mutation.hpp"

namespace weft::fuzz {
namespace {

Random random_for(std::string_view bytes) { return Random(std::hash<std::string_view>{}(bytes)); }

// A valid model may take as long to run as it likes, but a fuzzer has no time for it.
bool is_quick(const Plan& plan, TargetHint target) {
  double operations = 0;
  for (const PlanStep& step : plan.steps) operations += step.operations;
  return operations < (target == TargetHint::REFERENCE ? 1e5 : 1e7);
}

// Small numbers, which serve as sizes, axes and indices too, and perhaps a few awkward ones.
Tensor input_like(const TensorInfo& info, Random& random) {
  const Tensor tensor(info);
  const std::span bytes(static_cast<char*>(tensor.data), info.bytes());
  const std::size_t size = size_of(info.type);
  const std::size_t drawn = std::min(bytes.size(), 251 * size);
  for (std::size_t at = 0; at < drawn; at += size) {
    store_number(&bytes[at], info.type, static_cast<double>(random.integer(-2, 14)) / 4);
  }
  for (std::size_t at = drawn; at < bytes.size(); at += drawn) {
    std::memcpy(&bytes[at], bytes.data(), std::min(drawn, bytes.size() - at));
  }
  while (info.type != DataType::BOOL && one_in(3, random)) mutate_element(bytes, random);
  return tensor;
}

// With the declared shapes, or with `open` as the extent of each open axis.
void run_once(Session& session, const Model& model, std::optional<std::int64_t> open,
              Random& random) {
  std::vector<Tensor> tensors;
  std::vector<Binding> inputs;
  std::size_t bytes = 0;
  for (const Port& port : model.inputs()) {
    Shape shape = port.info.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (open && !port.dimensions[axis].empty())
        shape[axis] = std::min(*open, 2 * shape[axis] + 1);
    }
    const TensorInfo info(port.info.type, shape, port.info.quantization);
    if ((bytes += info.bytes()) > kLimits.memory) return;
    inputs.emplace_back(port.name, tensors.emplace_back(input_like(info, random)));
  }
  session.run(inputs);
  for (const Port& port : model.outputs()) Tensor::copy_of(session.output(port.name));
}

bool is_open(const Port& port) {
  return !std::ranges::all_of(port.dimensions, &std::string::empty);
}

// Open axes get a small example, a missing rank is made up, and sometimes the first axis is opened.
ImportOptions options_for(const ImportedModel& model, Random& random) {
  ImportOptions options;
  const bool opens_batch = one_in(6, random);
  for (const Port& port : model.inputs()) {
    std::vector<Dimension> shape;
    for (int axis = 0; axis < port.info.rank(); ++axis) {
      const std::string& name = port.dimensions[axis];
      const std::int64_t extent = port.info.shape[axis];
      shape.emplace_back(name, name.empty() ? extent : std::min<std::int64_t>(extent, 8));
    }
    if (opens_batch && !shape.empty() && shape[0].size == 1) shape[0].name = "batch";
    options.shapes.emplace_back(port.name, shape);
  }
  return options;
}

}  // namespace

void exercise(const Graph& graph, std::string_view bytes) {
  static const std::shared_ptr<IThreadPool> kThreads = make_thread_pool(1);
  static const std::vector<cpu::Isa> kIsas = cpu::available_isas();
  Random random = random_for(bytes);
  const TargetHint target = one_in(5, random) ? TargetHint::REFERENCE : TargetHint::CPU;
  const GraphContext context{
      {.target = target, .thread_pool = kThreads, .isa = any_of(kIsas, random)}};
  const Model model = compile(graph, context, {.fuse = !one_in(8, random)});
  Session session(model);
  if (one_in(8, random)) to_string(session.plan());
  if (!is_quick(session.plan(), target)) return;
  run_once(session, model, {}, random);
  if (std::ranges::any_of(model.inputs(), is_open)) {
    run_once(session, model, random.integer(0, 9), random);
  }
}

void run_model(std::string_view bytes) {
  // Hides the OpenCL drivers: a hint in a file would have them build programs, for seconds each.
  [[maybe_unused]] static const int kNoDrivers =
      setenv("OCL_ICD_VENDORS", scratch_folder().c_str(), 1);
  [[maybe_unused]] static const std::string kExternalData = write_file("data", std::string(999, 1));
  const ImportedModel model = load_model(write_file("model", bytes), kLimits);
  Random random = random_for(bytes);
  const ImportOptions options = options_for(model, random);
  const Precision precision = one_in(8, random) ? Precision::F16 : Precision::F32;
  exercise(model.graph(options, {.precision = precision}), bytes);
}

}  // namespace weft::fuzz
