#include <algorithm>

#include <weft/layer.hpp>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "compute/threads/float_mode.hpp"
#include "graph/graph_state.hpp"
#include "graph/import/model_file.hpp"
#include "graph/ports.hpp"

namespace weft {
namespace {

// Null if there is none of this name.
template <class T>
const T* entry_for(const std::vector<std::pair<std::string, T>>& entries, const std::string& name) {
  const auto found = std::ranges::find(entries, name, &std::pair<std::string, T>::first);
  return found == entries.end() ? nullptr : &found->second;
}

template <class Entries>
void check_names(const Entries& entries, const std::vector<Port>& inputs) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const Port& input : inputs) names.push_back(input.name);
  for (const auto& [name, entry] : entries) {
    require(std::ranges::count(names, name) > 0, "the model has no input \"{}\"; it has: {}", name,
            join(names, ", "));
  }
}

bool has_rank(const ModelFile& file, const Port& input) {
  return std::ranges::count(file.unranked, input.name) == 0;
}

Value add_input(Graph& graph, const ModelFile& file, std::size_t index,
                const ImportOptions& options) {
  const Port& port = file.inputs[index];
  const Tensor* example = entry_for(options.examples, port.name);
  if (example && file.shapes_the_plan[index]) return graph.shape_input(port.name, *example);
  const std::vector<Dimension>* shape = entry_for(options.shapes, port.name);
  if (shape || has_rank(file, port)) {
    return graph.input(port.name, shape ? *shape : declared_dimensions(port), port.info.type,
                       port.info.quantization);
  }
  require(example != nullptr,
          "the file does not say how many axes input \"{}\" has, so it needs a shape or an example",
          port.name);
  return graph.input_like(port.name, {port.info.type, example->info.shape});
}

void check_inputs(const ModelFile& file, const std::vector<Value>& inputs) {
  require(inputs.size() == file.inputs.size(), "the model is given {} inputs; it takes {}",
          inputs.size(), file.inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = file.inputs[i];
    const TensorInfo given = inputs[i].info();
    require(
        given.type == port.info.type && (given.rank() == port.info.rank() || !has_rank(file, port)),
        "input \"{}\" is {}; the model declares {}", port.name, given, port.info);
    require(!port.info.quantization || given.quantization,
            "input \"{}\" is not quantised; the model declares scale {} and zero point {}",
            port.name, port.info.quantization.scale(), port.info.quantization.zero_point());
  }
}

// The inputs that the file has for one item, and that may be given a batch. There are none if it
// has a batch axis of its own, or if the caller seems to put one on another axis.
std::vector<std::size_t> inputs_for_one_item(const ModelFile& file,
                                             const std::vector<Value>& inputs) {
  std::vector<std::size_t> found;
  bool has_batch = false;
  bool resizes_others = false;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = file.inputs[i];
    if (port.info.rank() == 0 || file.shapes_the_plan[i]) continue;
    if (!port.dimensions[0].empty()) return {};
    const bool is_item = port.info.shape[0] == 1;
    if (is_item) found.push_back(i);
    if (is_item && inputs[i].shape()[0] != 1) {
      has_batch = true;
    } else if (!keeps_fixed_extents(port, inputs[i].shape())) {
      resizes_others = true;
    }
  }
  return has_batch && resizes_others ? std::vector<std::size_t>{} : found;
}

// Whether the options give any input that the file has for one item another first extent.
bool asks_for_a_batch(const ModelFile& file, const ImportOptions& options) {
  return std::ranges::any_of(file.inputs, [&](const Port& port) {
    const std::vector<Dimension>* shape = entry_for(options.shapes, port.name);
    return shape && !shape->empty() && port.info.rank() > 0 && port.info.shape[0] == 1 &&
           (shape->front().size != 1 || !shape->front().name.empty());
  });
}

std::vector<Translated> translate(const ModelFile& file, std::vector<Value> inputs,
                                  bool may_have_a_batch = true) {
  const DefaultFloatMode mode;
  check_inputs(file, inputs);
  GraphState* graph = GraphState::of_any(inputs);
  Budget own{file.limits};
  const BudgetScope scope(graph ? graph->budget : own);
  if (!may_have_a_batch) return file.translate(inputs);
  const std::vector<std::size_t> batched = inputs_for_one_item(file, inputs);
  std::vector<Value> batches;
  batches.reserve(batched.size());
  for (const std::size_t index : batched) batches.push_back(inputs[index]);
  const auto network = [&](const std::vector<Value>& items) {
    for (std::size_t i = 0; i < items.size(); ++i) inputs[batched[i]] = items[i];
    std::vector<Value> values_and_counts;
    for (const Translated& output : file.translate(inputs)) {
      values_and_counts.insert(values_and_counts.end(), {output.value, output.count});
    }
    return values_and_counts;
  };
  const std::vector<Value> results = for_each_item(network, batches);
  std::vector<Translated> outputs;
  for (std::size_t i = 0; i < results.size(); i += 2)
    outputs.push_back({results[i], results[i + 1]});
  return outputs;
}

}  // namespace

bool ImportedModel::is_channels_last() const { return file_->channels_last; }

const std::vector<Port>& ImportedModel::inputs() const { return file_->inputs; }

const std::vector<std::string>& ImportedModel::output_names() const { return file_->output_names; }

std::vector<Value> ImportedModel::operator()(const std::vector<Value>& inputs) const {
  std::vector<Value> outputs;
  for (const auto& [value, count] : translate(*file_, inputs)) {
    outputs.push_back(count ? first_rows(value, count) : value);
  }
  return outputs;
}

Graph ImportedModel::graph(const ImportOptions& options, const GraphHints& hints) const {
  check_names(options.shapes, inputs());
  check_names(options.examples, inputs());
  Graph graph(file_->limits);
  graph.hints() = hints;
  std::vector<Value> values;
  values.reserve(inputs().size());
  for (std::size_t i = 0; i < inputs().size(); ++i) {
    values.push_back(add_input(graph, *file_, i, options));
  }
  const std::vector<Translated> outputs =
      translate(*file_, values, asks_for_a_batch(*file_, options));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    graph.output(output_names()[i], outputs[i].value, outputs[i].count);
  }
  return graph;
}

}  // namespace weft
