#include "graph/export/imported_forms.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "graph/import/onnx/saved/own_operators.hpp"
#include "graph/rewrite/origin.hpp"

namespace weft::onnx {
namespace {

using GraphPointer = std::shared_ptr<const GraphProto>;
using Renaming = std::map<std::string, std::string>;

// From here to `kOldestOpset`, only the operators that `upgrade` names have changed.
constexpr std::int64_t kOldestUpgraded = 11;

// Rows that come with a count have their real number in ONNX, so the count must be in force.
bool can_be_written(const NodeProto& node, const NodeRecord& record, const std::vector<int>& uses) {
  const auto is_unread = [](const auto& entry) {
    return std::holds_alternative<std::monostate>(entry.second);
  };
  const auto named = std::ssize(node.outputs) - std::ranges::count(node.outputs, "");
  return std::ranges::none_of(node.attributes, is_unread) &&
         (named == std::ssize(record.outputs) || uses[record.outputs.back()] > 0);
}

template <class T>
T attribute_or(const NodeProto& node, const std::string& name, const T& otherwise) {
  const auto found = node.attributes.find(name);
  const T* value = found == node.attributes.end() ? nullptr : std::get_if<T>(&found->second);
  return value ? *value : otherwise;
}

// Brings an older node to `kOldestOpset`, and gives the attribute that is now its second input, if
// any. `last_axis` is that of its first input, or -1. Throws if no one node means the same.
std::optional<Tensor> upgrade(NodeProto& node, std::int64_t opset, std::int64_t last_axis) {
  if (opset >= kOldestOpset) return {};
  bool means_the_same = attribute_or<std::string>(node, "coordinate_transformation_mode", "") !=
                        "tf_half_pixel_for_nn";
  if (node.type == "Softmax" || node.type == "LogSoftmax" || node.type == "Hardmax") {
    const auto axis = attribute_or<std::int64_t>(node, "axis", 1);
    node.attributes["axis"] = axis;
    means_the_same = axis == -1 || axis == last_axis;
  }
  require(means_the_same,
          "this {} depends on sizes that can change, and means something else from opset {} on; "
          "convert the model that it came from, or give the inputs fixed shapes",
          node.type, kOldestOpset);
  if (node.type == "Dropout") node.attributes.erase("ratio");
  const bool has_axes =
      node.type == "ReduceSum" || node.type == "Squeeze" || node.type == "Unsqueeze";
  const char* now_an_input = has_axes ? "axes" : node.type == "Split" ? "split" : "";
  const Integers list = attribute_or(node, now_an_input, Integers{});
  node.attributes.erase(now_an_input);
  return list.empty() ? std::nullopt : std::optional(Tensor({std::ssize(list)}, list));
}

void rewrite_branches(NodeProto& node, const Renaming& outer, std::int64_t opset,
                      const Naming& naming);

// With the file's names and opset.
GraphProto rewritten(const GraphProto& branch, Renaming names, std::int64_t opset,
                     const Naming& naming) {
  const auto define = [&](const std::string& name) { return names[name] = naming.claim(name); };
  GraphProto result;
  for (const auto& [name, tensor] : branch.initializers) result.initializers[define(name)] = tensor;
  for (NodeProto node : branch.nodes) {
    for (std::string& name : node.inputs) name = names[name];
    if (const std::optional<Tensor> list = upgrade(node, opset, -1)) {
      result.initializers[node.inputs.emplace_back(naming.claim(node.name + ".1"))] = *list;
    }
    rewrite_branches(node, names, opset, naming);
    for (std::string& name : node.outputs) name = name.empty() ? name : define(name);
    node.name = node.outputs.empty() ? "" : node.outputs.front();
    result.nodes.push_back(std::move(node));
  }
  for (const std::string& name : branch.outputs) result.outputs.push_back(names[name]);
  return result;
}

void rewrite_branches(NodeProto& node, const Renaming& outer, std::int64_t opset,
                      const Naming& naming) {
  for (auto& [name, attribute] : node.attributes) {
    if (auto* branch = std::get_if<GraphPointer>(&attribute)) {
      *branch = std::make_shared<const GraphProto>(rewritten(**branch, outer, opset, naming));
    }
  }
}

}  // namespace

std::optional<std::int64_t> opset_of_layers(const GraphState& graph) {
  const std::vector<int> uses = graph.network.use_counts();
  std::optional<std::int64_t> opset;
  for (const NodeRecord& record : graph.network.nodes) {
    if (LayerNode::of(*record.node) == nullptr) continue;
    const std::string label = message("node \"{}\" ({})", record.names.front(),
                                      record.layer_type.empty() ? "layer" : record.layer_type);
    const Origin* origin = Origin::of(*record.node);
    const bool is_split = !record.outputs.empty() && graph.is_example(record.outputs[0]);
    require(origin && can_be_written(*origin->node, record, uses), "{} {}", label,
            is_split ? "needs a size that only a run finds; end the graph before it, and give the "
                       "count to Graph::output"
                     : "is built anew for each shape, by code that no file can hold; give the "
                       "inputs fixed shapes (a file with a batch of 1 takes any batch)");
    if (origin->opset == Origin::kAnyOpset) continue;
    const std::int64_t needed = std::max(origin->opset, kOldestOpset);
    require(origin->opset >= kOldestUpgraded && needed == opset.value_or(needed),
            "{} depends on {} and has opset {}, but the file needs {}; convert the model that it "
            "came from{}",
            label, is_split ? "a size that a run finds" : "open dimensions", origin->opset,
            opset.value_or(needed), is_split ? "" : ", or give the inputs fixed shapes");
    opset = needed;
  }
  return opset;
}

Form imported_form(const INode& layer, const Values& operands, std::vector<std::string>& outputs,
                   const Naming& naming) {
  const Origin& origin = *Origin::of(layer);
  NodeProto node = *origin.node;
  const Notes notes = take_notes(node);
  Values inputs;
  Renaming outer;
  auto next = operands.begin();
  for (const std::string& name : origin.reads) {
    const Value operand = name.empty() ? Value{} : *next++;
    if (inputs.size() < node.inputs.size()) {
      inputs.push_back(operand);
    } else if (operand) {
      outer[name] = naming.name_of(operand, name);
    }
  }
  const bool has_rank = !operands.empty() && !is_example(operands[0]);
  if (const auto list = upgrade(node, origin.opset, has_rank ? operands[0].shape().rank() - 1 : -1))
    inputs.emplace_back(*list);
  rewrite_branches(node, outer, origin.opset, naming);

  for (std::ptrdiff_t i = 0; i < std::ssize(node.outputs); ++i) {
    if (node.outputs[i].empty()) outputs.emplace(outputs.begin() + i);
  }
  outputs.resize(node.outputs.size());
  return {.type = node.type, .inputs = inputs, .attributes = node.attributes, .notes = notes};
}

}  // namespace weft::onnx
