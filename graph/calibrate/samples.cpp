#include "graph/calibrate/samples.hpp"

#include <algorithm>
#include <cmath>

#include <weft/session.hpp>

#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "graph/inspect/report_node.hpp"

namespace weft::calibrate {
namespace {

void with_floats(const TensorView& x, const std::function<void(std::span<const float>)>& use) {
  if (x.info.is_dense()) return use(x.elements<const float>());
  use(Tensor::copy_of(x).elements<const float>());
}

void check_values(const Port& port, const Tensor& given) {
  require(given.data != nullptr, "input \"{}\" is an empty Tensor", port.name);
  if (given.info.type != DataType::F32) return;
  with_floats(given, [&](std::span<const float> values) {
    require(std::ranges::all_of(values, [](float x) { return std::isfinite(x); }),
            "input \"{}\" holds NaN or infinity", port.name);
  });
}

// How many items a sample stacks for inputs that all take one; else 1.
std::int64_t stacked_items(const std::vector<Port>& ports, const std::vector<Tensor>& sample) {
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const Shape& wanted = ports[i].info.shape;
    const Shape& given = sample[i].info.shape;
    const int rank = wanted.rank();
    if (rank < 2 || rank != given.rank() || wanted[0] != 1 || !ports[i].dimensions[0].empty() ||
        given[0] != sample[0].info.shape[0]) {
      return 1;
    }
  }
  return sample.empty() ? 1 : std::max<std::int64_t>(sample[0].info.shape[0], 1);
}

TensorView item_of(TensorView stack, std::int64_t item) {
  const auto step = stack.info.strides[0] * static_cast<std::int64_t>(size_of(stack.info.type));
  stack.data = static_cast<std::byte*>(stack.data) + item * step;
  stack.info.shape[0] = 1;
  return stack;
}

void run_sample(Session& session, const std::vector<Port>& ports,
                const std::vector<Tensor>& sample) {
  require(sample.size() == ports.size(), "it has {} tensors; the graph has {} inputs",
          sample.size(), ports.size());
  for (std::size_t i = 0; i < ports.size(); ++i) check_values(ports[i], sample[i]);
  const std::int64_t items = stacked_items(ports, sample);
  for (std::int64_t item = 0; item < items; ++item) {
    std::vector<Binding> inputs;
    inputs.reserve(ports.size());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      inputs.emplace_back(ports[i].name,
                          items == 1 ? TensorView(sample[i]) : item_of(sample[i], item));
    }
    session.run(inputs);
  }
}

}  // namespace

void watch(const Value& x, std::function<void(std::span<const float>)> sink) {
  const auto report = std::make_shared<const DebugSink>(
      [sink = std::move(sink)](const DebugRecord& record) { with_floats(record.tensor, sink); });
  add_node(make_report_node(report, 0, "", 0), {x});
}

void run_samples(const Graph& graph, const GraphContext& context, const Samples& samples,
                 std::size_t runs, const std::function<void()>& after_each) {
  const Model model = compile(graph, context);
  Session session{model};
  for (std::size_t run = 0; run < runs; ++run) {
    const std::size_t index = run * samples.count / runs;
    const std::vector<Tensor> sample = samples.read(index);
    try {
      run_sample(session, model.inputs(), sample);
    } catch (const Error& error) {
      fail_within(message("sample {}", samples.name ? samples.name(index) : std::to_string(index)),
                  error);
    }
    after_each();
  }
}

}  // namespace weft::calibrate
