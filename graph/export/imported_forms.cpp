#include "graph/export/imported_forms.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "graph/import/onnx/saved/own_operators.hpp"
#include "graph/rewrite/origin.hpp"

namespace weft::onnx {
namespace {

// From here to `kOldestOpset`, only the operators that `upgrade` names have changed.
constexpr std::int64_t kOldestUpgraded = 11;

bool can_be_written(const NodeProto& node, std::size_t results) {
  const auto is_plain = [](const auto& entry) {
    return !std::holds_alternative<std::monostate>(entry.second) &&
           !std::holds_alternative<std::shared_ptr<const GraphProto>>(entry.second);
  };
  return std::ranges::all_of(node.attributes, is_plain) &&
         node.outputs.size() - std::ranges::count(node.outputs, "") == results;
}

template <class T>
T attribute_or(const Form& form, const std::string& name, const T& otherwise) {
  const auto found = form.attributes.find(name);
  return found == form.attributes.end() ? otherwise : std::get<T>(found->second);
}

// False if no one node of `kOldestOpset` means the same.
bool upgrade(Form& form) {
  if (form.type == "Softmax" || form.type == "LogSoftmax") {
    const auto axis = attribute_or<std::int64_t>(form, "axis", 1);
    form.attributes["axis"] = axis;
    return axis == -1 || axis == form.inputs[0].shape().rank() - 1;
  }
  if (form.type == "Dropout") form.attributes.erase("ratio");
  const bool has_axes =
      form.type == "ReduceSum" || form.type == "Squeeze" || form.type == "Unsqueeze";
  const char* now_an_input = has_axes ? "axes" : form.type == "Split" ? "split" : "";
  if (const Integers list = attribute_or(form, now_an_input, Integers{}); !list.empty()) {
    form.inputs = {form.inputs[0], Tensor({std::ssize(list)}, list)};
  }
  form.attributes.erase(now_an_input);
  return attribute_or<std::string>(form, "coordinate_transformation_mode", "") !=
         "tf_half_pixel_for_nn";
}

}  // namespace

std::optional<std::int64_t> opset_of_layers(const GraphState& graph) {
  std::optional<std::int64_t> opset;
  for (const NodeRecord& record : graph.network.nodes) {
    const LayerNode* layer = LayerNode::of(*record.node);
    if (layer == nullptr) continue;
    const std::string label = message("node \"{}\" ({})", record.names.front(),
                                      record.layer_type.empty() ? "layer" : record.layer_type);
    require(record.outputs.empty() || !graph.is_example(record.outputs[0]),
            "{} needs a size that only a run finds; end the graph before it, and give the count to "
            "Graph::output",
            label);
    const Origin* origin = Origin::of(*layer);
    require(origin && can_be_written(*origin->node, record.outputs.size()),
            "{} is built anew for each shape, by code that no file can hold; give the inputs fixed "
            "shapes (a file with a batch of 1 takes any batch)",
            label);
    const std::int64_t needed = std::max(origin->opset, kOldestOpset);
    require(
        origin->opset >= kOldestUpgraded && needed == opset.value_or(needed),
        "{} depends on open dimensions and has opset {}, but the file needs {}; give the inputs "
        "fixed shapes, or convert the model that it came from",
        label, origin->opset, opset.value_or(needed));
    opset = needed;
  }
  return opset;
}

Form imported_form(const INode& layer, const Values& operands, std::vector<std::string>& outputs) {
  const Origin& origin = *Origin::of(*LayerNode::of(layer));
  NodeProto node = *origin.node;
  const Notes notes = take_notes(node);
  Form form{.type = node.type, .inputs = {}, .attributes = node.attributes, .notes = notes};
  auto next = operands.begin();
  for (const std::string& name : node.inputs)
    form.inputs.push_back(name.empty() ? Value{} : *next++);
  for (std::ptrdiff_t i = 0; i < std::ssize(node.outputs); ++i) {
    if (node.outputs[i].empty()) outputs.emplace(outputs.begin() + i);
  }
  require(origin.opset >= kOldestOpset || upgrade(form),
          "it depends on open dimensions, and means something else from opset {} on; give the "
          "inputs fixed shapes, or convert the model that it came from",
          kOldestOpset);
  return form;
}

}  // namespace weft::onnx
