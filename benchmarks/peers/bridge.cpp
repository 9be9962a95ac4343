// The C functions through which bridge.py builds and runs a graph. Each returns null, or an error.
#include <nlohmann/json.hpp>

#include "benchmarks/peers/builders.hpp"

namespace weft::peers {
namespace {

using nlohmann::json;

struct Runner {
  std::optional<Model> model;
  std::optional<Session> session;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
  std::string text;  // What the latest call returned.
};

Dims dims_of(const json& list) { return Dims(list.get<std::vector<std::int64_t>>()); }

// {"address", "type" (a position in DataType), "shape", "strides", and maybe "quantization"}
TensorView view_of(const json& tensor) {
  Quantization quantization;
  if (tensor.contains("quantization"))
    quantization = {tensor["quantization"][0], tensor["quantization"][1]};
  const TensorInfo info(tensor["type"], dims_of(tensor["shape"]), quantization);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<void*>(tensor["address"].get<std::uintptr_t>()),
          info.with_strides(dims_of(tensor["strides"]))};
}

Attributes attributes_of(const json& object) {
  Attributes attributes;
  for (const auto& [name, value] : object.items()) {
    if (value.is_string()) {
      attributes.texts[name] = value;
      continue;
    }
    std::vector<double>& list = attributes.lists[name];
    for (const json& item : value)
      list.push_back(item.is_boolean() ? item == true : item.get<double>());
  }
  return attributes;
}

void build(Runner& runner, const json& request) {
  Graph graph;
  if (request["attributes"].value("precision", "") == "bf16")
    graph.hints().precision = Precision::BF16;
  Inputs values;
  std::vector<TensorView> views;
  for (const json& input : request["inputs"]) {
    const TensorView view = view_of(input);
    if (input["constant"]) {
      values.emplace_back(Tensor::copy_of(view));
    } else {
      values.push_back(graph.input_like(std::to_string(views.size()), view.info));
      views.push_back(view);
    }
  }
  int index = 0;
  for (const Output& output :
       builders().at(request["builder"])(values, attributes_of(request["attributes"]))) {
    graph.output(std::to_string(index++), output.value, output.count);
  }
  const TargetHint target = request["target"] == "opencl" ? TargetHint::OPENCL : TargetHint::CPU;
  runner.model = compile(graph, GraphContext{{.target = target, .threads = request["threads"]}},
                         {.strict = true});
  runner.session.emplace(*runner.model);
  for (std::size_t i = 0; i < views.size(); ++i) {
    runner.inputs.emplace_back(runner.model->inputs()[i].name, views[i]);
  }
}

template <class Action>
const char* attempt(Runner* runner, const Action& action) {
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    return (runner->text = error.what()).c_str();
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

Runner* peer_create() { return new Runner; }

void peer_destroy(Runner* runner) { delete runner; }

const char* peer_build(Runner* runner, const char* request) {
  return attempt(runner, [&] { build(*runner, json::parse(request)); });
}

const char* peer_bind_outputs(Runner* runner, const char* tensors) {
  return attempt(runner, [&] {
    for (const json& tensor : json::parse(tensors)) {
      runner->outputs.emplace_back(runner->model->outputs()[runner->outputs.size()].name,
                                   view_of(tensor));
    }
  });
}

const char* peer_run(Runner* runner) {
  return attempt(runner, [&] { runner->session->run(runner->inputs, runner->outputs); });
}

// The outputs' types and shapes as JSON: their capacities, or what the latest run gave.
const char* peer_outputs(Runner* runner, bool actual) {
  json list = json::array();
  for (const Port& port : runner->model->outputs()) {
    const TensorInfo info = actual ? runner->session->output(port.name).info : port.info;
    list.push_back(
        {{"type", info.type}, {"shape", std::vector(info.shape.begin(), info.shape.end())}});
  }
  return (runner->text = list.dump()).c_str();
}

const char* peer_profile(Runner* runner) {
  const Profile profile = runner->session->profile(runner->inputs);
  const Plan plan = runner->session->plan();
  const auto first_bytes = [](const PlanStep& step) {
    return step.outputs.empty() ? 0 : step.outputs[0].bytes();
  };
  json list = json::array();
  for (const auto& [step, start, duration] : profile.entries) {
    std::size_t bytes = first_bytes(step);
    for (const int source : step.sources) bytes += first_bytes(plan.steps[source]);
    list.push_back({{"nodes", step.nodes},
                    {"kernel", step.kernel},
                    {"operations", step.operations},
                    {"bytes", bytes},
                    {"us", duration}});
  }
  return (runner->text = list.dump()).c_str();
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace weft::peers
