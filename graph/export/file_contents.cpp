#include "graph/export/file_contents.hpp"

#include <algorithm>
#include <set>

#include "compute/printable.hpp"
#include "graph/export/imported_forms.hpp"
#include "graph/import/onnx/saved/choices.hpp"
#include "graph/import/onnx/saved/own_operators.hpp"
#include "graph/layer_node.hpp"
#include "graph/passes/spread_batches.hpp"
#include "graph/rewrite/copier.hpp"
#include "graph/rewrite/inline_layers.hpp"

namespace weft::onnx {
namespace {

// The first whose pools drop a last window that starts in the padding, as Weft's do.
constexpr std::int64_t kOpset = 22;

// ONNX wants names that are unique, not empty and UTF-8. Weft's may be anything.
class Names {
 public:
  std::string claim(const std::string& wish) {
    const std::string stem = printable(wish) == wish ? wish : escaped(wish);
    std::string name = stem;
    while (name.empty() || !taken_.insert(name).second) {
      name = message("{}#{}", stem, ++repeats_[stem] + 1);
    }
    return name;
  }
  std::string claim(const std::string& wish, Notes& notes) {
    std::string name = claim(wish);
    if (name != wish) notes[note::kName] = escaped(wish);
    return name;
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> repeats_;
};

// It writes extents into its nodes.
void spread_fixed_batches(GraphState& graph) {
  require(
      !graph.is_open() || !has_batch_borders(graph.network),
      "it has both open dimensions and a batch from for_each_item; give the inputs fixed shapes");
  LargeVector<NodeRecord> none;
  spread_batches(graph.network, none);
}

class Writer {
 public:
  // It adds nodes to `graph`, for trial.
  explicit Writer(GraphState& graph)
      : graph_(graph), file_{opset_of_layers(graph).value_or(kOpset)} {
    spread_fixed_batches(graph);
    network_ = graph.network;
    varies_ = varying_values(graph);
    producers_ = network_.producers();
    mixes_precisions_ = std::ranges::any_of(network_.nodes, [](const NodeRecord& record) {
      return record.hints.precision != Precision::F32;
    });
    if (graph.has_rigid_layers) file_.notes[note::kRigid] = "1";
  }

  FileContents write() && {
    for (const InputRecord& input : network_.inputs) add_input(input);
    const std::vector<ValueId> results = add_outputs();
    for (const NodeRecord& record : network_.nodes) {
      on_behalf_of(record, [&] { add_node(record); });
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::string& name = file_.outputs[i].name;
      const std::string source = name_of(results[i], name);
      if (source != name) add({{node_names_.claim(name), "Identity", {source}, {name}, {}}});
    }
    return std::move(file_);
  }

 private:
  void add(SavedNode node) { file_.nodes.push_back(std::move(node)); }

  void add_input(const InputRecord& input) {
    SavedPort port{input.port, notes_of(input.port.info.quantization)};
    port.name = names_[input.value] = tensor_names_.claim(input.port.name, port.notes);
    if (varies_[input.value]) port.notes[note::kExamples] = list_text(port.info.shape);
    for (std::string& name : port.dimensions) name = escaped(name);
    file_.inputs.push_back(std::move(port));
  }

  // That of an imported node is a part of its result's shape.
  bool is_implied(const OutputRecord& output) const {
    const int producer = producers_[output.value];
    return output.hidden && producer >= 0 && LayerNode::of(*network_.nodes[producer].node) &&
           network_.nodes[producer].outputs.size() > 1;
  }

  // The counts come last, as outputs of their own. Returns the value of each.
  std::vector<ValueId> add_outputs() {
    std::vector<OutputRecord> outputs;
    for (const bool hidden : {false, true}) {
      std::ranges::copy_if(network_.outputs, std::back_inserter(outputs),
                           [&](const OutputRecord& output) {
                             return output.hidden == hidden && !is_implied(output);
                           });
    }
    std::vector<ValueId> values;
    for (const OutputRecord& output : outputs) {
      const TensorInfo& info = network_.values[output.value];
      SavedPort port{{"", info, std::vector<std::string>(info.rank())}, {}, !varies_[output.value]};
      port.name = tensor_names_.claim(output.name, port.notes);
      if (producers_[output.value] >= 0) names_.emplace(output.value, port.name);
      for (std::size_t i = 0; output.hidden && i < values.size(); ++i) {
        const std::optional<int> count = outputs[i].count;
        if (count && network_.outputs[*count].value == output.value) {
          file_.outputs[i].notes[note::kCount] = port.name;
        }
      }
      file_.outputs.push_back(std::move(port));
      values.push_back(output.value);
    }
    return values;
  }

  // A constant is added on its first use, under the name `wish`.
  std::string name_of(ValueId id, const std::string& wish) {
    if (names_.contains(id)) return names_[id];
    const SharedConstant constant = graph_.network.values[id].constant;
    const std::string name = names_[id] = tensor_names_.claim(wish);
    if (const Tensor* codes = codes_of(constant)) {
      add({node_for(dequantizing_form(*codes, file_.opset), node_names_.claim(name), {name})});
    } else {
      const Tensor tensor = constant->load();
      file_.initializers.push_back({name, tensor, notes_of(tensor.info.quantization)});
    }
    return name;
  }

  NodeProto node_for(const Form& form, const std::string& name, std::vector<std::string> outputs) {
    NodeProto node{name, form.type, {}, std::move(outputs), form.attributes};
    for (const Value& input : form.inputs) {
      const std::string wish = message("{}.{}", name, node.inputs.size());
      node.inputs.push_back(input ? name_of(graph_.id_of(input), wish) : "");
    }
    return node;
  }

  Values operands_of(const NodeRecord& record) {
    Values operands;
    for (const ValueId id : record.inputs) {
      const auto& constant = network_.values[id].constant;
      operands.push_back(constant && !varies_[id] ? GraphState::value_of(constant)
                                                  : graph_.handle(id));
    }
    return operands;
  }

  Form form_of(const NodeRecord& record) {
    const Values operands = operands_of(record);
    if (record.outputs.size() == 1) {
      const ValueId result = record.outputs[0];
      const Site site{operands, network_.values[result], varies_[result], file_.opset};
      if (std::optional<Form> form = standard_form(*record.node, site)) return *std::move(form);
    }
    const std::optional<NodeProto> own = in_own_domain(*record.node);
    require(own.has_value(),
            "a file can hold only Weft's own operators; save the graph without this node, and add "
            "it again after loading");
    return {own->type, operands, own->attributes};
  }

  void add_node(const NodeRecord& record) {
    Notes notes = notes_for(record);
    const std::string name = node_names_.claim(record.names.front(), notes);
    std::vector<std::string> outputs;
    for (const ValueId id : record.outputs) {
      if (!names_.contains(id)) names_[id] = tensor_names_.claim(name);
      outputs.push_back(names_[id]);
    }
    const Naming naming{
        [&](const Value& x, const std::string& wish) { return name_of(graph_.id_of(x), wish); },
        [&](const std::string& wish) { return tensor_names_.claim(wish); }};
    const Form form = LayerNode::of(*record.node)
                          ? imported_form(*record.node, operands_of(record), outputs, naming)
                          : form_of(record);
    notes.insert(form.notes.begin(), form.notes.end());
    if (record.layer_type == form.type) notes.erase(note::kLayer);
    add({node_for(form, name, std::move(outputs)), std::move(notes)});
  }

  // A default is left out, so that the hints of whoever loads the file apply.
  Notes notes_for(const NodeRecord& record) const {
    GraphHints hints = record.hints;
    std::vector<std::string> types = record.operators;
    types.push_back(record.layer_type);
    for (const std::string& type : types) {
      if (network_.operator_targets.contains(type))
        hints.target = network_.operator_targets.at(type);
    }
    Notes notes;
    if (!record.layer_type.empty()) notes[note::kLayer] = escaped(record.layer_type);
    if (record.own_target) notes[note::kOn] = stored_name(*record.own_target);
    if (hints.target != TargetHint::DONT_CARE) notes[note::kTarget] = stored_name(hints.target);
    if (mixes_precisions_) notes[note::kPrecision] = stored_name(hints.precision);
    if (hints.convolution != ConvolutionMethod::AUTOMATIC) {
      notes[note::kConvolution] = stored_name(hints.convolution);
    }
    return notes;
  }

  GraphState& graph_;
  FileContents file_;
  Network network_;  // As it was before any trial.
  std::vector<bool> varies_;
  std::vector<int> producers_;
  bool mixes_precisions_;
  Names node_names_;
  Names tensor_names_;
  std::map<ValueId, std::string> names_;
};

}  // namespace

FileContents file_contents(const Graph& graph) {
  require(!GraphState::of(graph).network.outputs.empty(),
          "the graph has no output; name one with Graph::output");
  const Graph inlined = inline_layers(graph);
  return Writer(GraphState::of(inlined)).write();
}

}  // namespace weft::onnx
