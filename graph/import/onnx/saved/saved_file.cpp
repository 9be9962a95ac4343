#include "graph/import/onnx/saved/saved_file.hpp"

#include <set>

#include "graph/graph_state.hpp"
#include "graph/import/onnx/fields.hpp"
#include "graph/import/onnx/saved/choices.hpp"
#include "graph/import/onnx/saved/format.hpp"
#include "graph/import/onnx/saved/own_operators.hpp"
#include "graph/ports.hpp"

namespace weft::onnx {
namespace {

// Every field of this number.
std::vector<std::string_view> parts(std::string_view bytes, unsigned number) {
  std::vector<std::string_view> found;
  for (Fields field(bytes); field.next();) {
    if (field.number() == number) found.push_back(field.bytes());
  }
  return found;
}

std::optional<std::int64_t> version_of(std::string_view model) {
  for (const std::string_view opset : parts(model, 8)) {
    if (part(opset, 1) != kDomain) continue;
    if (const auto version = last_field(opset, 2, &Fields::integer)) return version;
  }
  return std::nullopt;
}

Notes notes_in(std::string_view bytes, unsigned number) {
  Notes notes;
  for (const std::string_view entry : parts(bytes, number)) {
    notes.emplace(part(entry, 1), part(entry, 2));
  }
  return notes;
}

// The notes of the nodes, ports or initializers of a graph, by their names in the file.
class NoteIndex {
 public:
  NoteIndex(std::string_view graph, unsigned list, unsigned name, unsigned notes) {
    for (const std::string_view item : parts(graph, list)) {
      by_name_.emplace(part(item, name), notes_in(item, notes));
    }
  }

  const Notes& operator[](const std::string& name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? none_ : found->second;
  }
  std::string real_name(const std::string& name) const {
    const Notes& notes = (*this)[name];
    return notes.contains(note::kName) ? unescaped(notes.at(note::kName)) : name;
  }

 private:
  std::map<std::string, Notes> by_name_;
  Notes none_;
};

void restore_input(Port& input, const Notes& notes) {
  Shape shape = input.info.shape;
  if (notes.contains(note::kExamples)) {
    const Dims examples(parse_list<std::int64_t>(notes.at(note::kExamples)));
    for (int axis = 0; axis < std::min(shape.rank(), examples.rank()); ++axis) {
      if (!input.dimensions[axis].empty()) shape[axis] = examples[axis];
    }
  }
  for (std::string& name : input.dimensions) name = unescaped(name);
  input.info = {input.info.type, shape, quantization_in(notes)};
}

void restore_node(NodeRecord& record, const Notes& notes) {
  GraphHints& hints = record.hints;
  for (const auto& [key, value] : notes) {
    spend_memory(value.size());  // One node of the file may have become many.
    if (key == note::kName) record.names = {unescaped(value)};
    if (key == note::kLabels && !notes.contains(note::kLayer)) record.layer_type = "QuantizeLinear";
    if (key == note::kLayer) record.layer_type = unescaped(value);
    if (key == note::kOn) record.own_target = choice_named<TargetHint>(value, key);
    if (key == note::kTarget) hints.target = choice_named<TargetHint>(value, key);
    if (key == note::kPrecision) hints.precision = choice_named<Precision>(value, key);
    if (key == note::kConvolution) hints.convolution = choice_named<ConvolutionMethod>(value, key);
  }
}

class SavedFile final : public ModelFile {
 public:
  SavedFile(std::string_view bytes, ModelProto model, const FileMaker& make)
      : is_rigid_(notes_in(bytes, 14).contains(note::kRigid)), nodes_(part(bytes, 7), 1, 3, 9) {
    const std::string_view graph = part(bytes, 7);
    const NoteIndex input_notes(graph, 11, 1, 4);
    model.graph = restored(*model.graph, input_notes, NoteIndex(graph, 5, 8, 16));
    plain_ = make(std::move(model));
    inputs = plain_->inputs;
    unranked = plain_->unranked;
    shapes_the_plan = plain_->shapes_the_plan;
    for (Port& input : inputs) input.name = input_notes.real_name(input.name);
    pair_outputs_with_counts(NoteIndex(graph, 12, 1, 4));
  }

  std::vector<Translated> translate(const std::vector<Value>& values) const override {
    for (std::size_t i = 0; i < values.size(); ++i) check_input(inputs[i], values[i].info());
    GraphState* graph = GraphState::of_any(values);
    std::size_t next = graph ? graph->network.nodes.size() : 0;
    const std::vector<Translated> all = plain_->translate(values);
    for (; graph && next < graph->network.nodes.size(); ++next) {
      NodeRecord& record = graph->network.nodes[next];
      on_behalf_of(record, [&] { restore_node(record, nodes_[record.names.front()]); });
    }
    std::vector<Translated> outputs;
    outputs.reserve(outputs_.size());
    for (const auto& [value, count] : outputs_) {
      outputs.push_back(count ? Translated{all[value].value, all[*count].value} : all[value]);
    }
    return outputs;
  }

 private:
  // Positions among the file's outputs.
  struct Output {
    std::size_t value;
    std::optional<std::size_t> count;
  };

  std::shared_ptr<const GraphProto> restored(GraphProto graph, const NoteIndex& input_notes,
                                             const NoteIndex& tensor_notes) const {
    for (Port& input : graph.inputs) restore_input(input, input_notes[input.name]);
    for (auto& [name, tensor] : graph.initializers) {
      tensor.info = {tensor.info.type, tensor.info.shape, quantization_in(tensor_notes[name])};
    }
    for (NodeProto& node : graph.nodes) apply_notes(nodes_[node.name], node);
    return std::make_shared<const GraphProto>(std::move(graph));
  }

  void pair_outputs_with_counts(const NoteIndex& notes) {
    const std::vector<std::string>& names = plain_->output_names;
    std::set<std::size_t> counts;
    for (std::size_t i = 0; i < names.size(); ++i) {
      Output& output = outputs_.emplace_back(Output{i, {}});
      if (!notes[names[i]].contains(note::kCount)) continue;
      const auto count = std::ranges::find(names, notes[names[i]].at(note::kCount));
      require(count != names.end(), "the count of output \"{}\" is not an output", names[i]);
      counts.insert(output.count.emplace(count - names.begin()));
    }
    std::erase_if(outputs_, [&](const Output& output) { return counts.contains(output.value); });
    for (const Output& output : outputs_)
      output_names.push_back(notes.real_name(names[output.value]));
  }

  void check_input(const Port& port, const TensorInfo& given) const {
    require(!port.info.quantization || given.quantization == port.info.quantization,
            "input \"{}\" has other scales or zero points than it was saved with", port.name);
    require(!is_rigid_ || keeps_fixed_extents(port, given.shape),
            "input \"{}\" has shape {}, but the file's nodes were made for {}; save the graph "
            "again for that shape, or with open dimensions",
            port.name, given.shape, port.info.shape);
  }

  bool is_rigid_;
  NoteIndex nodes_;
  std::shared_ptr<const ModelFile> plain_;
  std::vector<Output> outputs_;
};

}  // namespace

std::shared_ptr<ModelFile> with_notes(std::string_view bytes, ModelProto model,
                                      const FileMaker& make) {
  try {
    const std::optional<std::int64_t> version = version_of(bytes);
    if (!version) return make(std::move(model));
    require(*version <= kVersion,
            "it has version {} of Weft's format, and this release reads up to {}; use a later one",
            *version, kVersion);
    return std::make_shared<SavedFile>(bytes, std::move(model), make);
  } catch (const protozero::exception&) {
    fail("its metadata is damaged");
  }
}

}  // namespace weft::onnx
