#include <algorithm>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/import/model_file.hpp"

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

std::vector<Dimension> declared_dimensions(const Port& port) {
  std::vector<Dimension> dimensions;
  dimensions.reserve(port.info.rank());
  for (int axis = 0; axis < port.info.rank(); ++axis) {
    dimensions.emplace_back(port.dimensions[axis], port.info.shape[axis]);
  }
  return dimensions;
}

Value add_input(Graph& graph, const Port& port, bool shapes_the_plan,
                const ImportOptions& options) {
  if (shapes_the_plan) {
    const Tensor* example = entry_for(options.examples, port.name);
    require(example != nullptr, "the values of input \"{}\" decide shapes, so it needs an example",
            port.name);
    return graph.shape_input(port.name, *example);
  }
  const std::vector<Dimension>* shape = entry_for(options.shapes, port.name);
  return graph.input(port.name, shape ? *shape : declared_dimensions(port), port.info.type,
                     port.info.quantization);
}

std::vector<Translated> translate(const ModelFile& file, const std::vector<Value>& inputs) {
  require(inputs.size() == file.inputs.size(), "the model is given {} inputs; it takes {}",
          inputs.size(), file.inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = file.inputs[i];
    require(inputs[i].info().type == port.info.type && inputs[i].info().rank() == port.info.rank(),
            "input \"{}\" is {}; the model declares {}", port.name, inputs[i].info(), port.info);
    require(!port.info.quantization || inputs[i].info().quantization,
            "input \"{}\" is not quantised; the model declares scale {} and zero point {}",
            port.name, port.info.quantization.scale(), port.info.quantization.zero_point());
  }
  return file.translate(inputs);
}

}  // namespace

bool ImportedModel::is_channels_last() const { return file_->channels_last; }

const std::vector<Port>& ImportedModel::inputs() const { return file_->inputs; }

const std::vector<std::string>& ImportedModel::output_names() const { return file_->output_names; }

std::vector<Value> ImportedModel::operator()(const std::vector<Value>& inputs) const {
  std::vector<Value> outputs;
  for (const Translated& output : translate(*file_, inputs)) outputs.push_back(output.value);
  return outputs;
}

Graph ImportedModel::graph(const ImportOptions& options, const GraphHints& hints) const {
  check_names(options.shapes, inputs());
  check_names(options.examples, inputs());
  Graph graph;
  graph.hints() = hints;
  std::vector<Value> values;
  values.reserve(inputs().size());
  for (std::size_t i = 0; i < inputs().size(); ++i) {
    values.push_back(add_input(graph, inputs()[i], file_->shapes_the_plan[i], options));
  }
  const std::vector<Translated> outputs = translate(*file_, values);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    graph.output(output_names()[i], outputs[i].value, outputs[i].count);
  }
  return graph;
}

}  // namespace weft
