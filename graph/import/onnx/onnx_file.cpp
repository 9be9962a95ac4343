// Walks an ONNX graph, and adds each node as a layer.
#include <algorithm>
#include <filesystem>

#include <weft/layer.hpp>

#include "compute/message.hpp"
#include "graph/import/model_file.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

using GraphPointer = std::shared_ptr<const GraphProto>;
using Scope = std::map<std::string, Translated>;

std::vector<Translated> translate_graph(const GraphPointer& graph, std::int64_t opset, Scope scope);

// What a node reads: its inputs, and then what its subgraphs take from outside.
std::vector<std::string> names_read(const NodeProto& node) {
  std::vector<std::string> names = node.inputs;
  for (const auto& [name, attribute] : node.attributes) {
    const auto* subgraph = std::get_if<GraphPointer>(&attribute);
    if (subgraph == nullptr) continue;
    std::set<std::string> outer((*subgraph)->outputs.begin(), (*subgraph)->outputs.end());
    for (auto inner = (*subgraph)->nodes.rbegin(); inner != (*subgraph)->nodes.rend(); ++inner) {
      for (const std::string& output : inner->outputs) outer.erase(output);
      for (const std::string& input : names_read(*inner)) outer.insert(input);
    }
    std::erase_if(
        outer, [&](const std::string& read) { return (*subgraph)->initializers.contains(read); });
    names.insert(names.end(), outer.begin(), outer.end());
  }
  return names;
}

// The condition must follow from constants and shapes; only the branch taken is added.
Translator if_translator(const NodeProto& proto) {
  const auto translate = [names = names_read(proto)](Node& node) {
    const bool taken = node.number("", 0).value_or(0) != 0;
    node.ignore(taken ? "else_branch" : "then_branch");
    Scope scope;
    for (std::size_t i = 1; i < names.size(); ++i) scope[names[i]] = {node.optional_input(i)};
    const auto branch = node.required<GraphPointer>(taken ? "then_branch" : "else_branch");
    Values results;
    for (const Translated& result : translate_graph(branch, node.opset(), scope)) {
      require(!result.count, "a branch gives a result whose size depends on the data");
      results.push_back(result.value);
    }
    return results;
  };
  return {translate, {0}};
}

std::optional<Translator> translator_for(const NodeProto& proto) {
  if (proto.type == "If") return if_translator(proto);
  const auto found = translators().find(proto.type);
  return found == translators().end() ? std::nullopt : std::optional(found->second);
}

// These two stay ordinary nodes when shapes are open, so that they can fold into one.
bool reads_shapes(const NodeProto& proto) {
  return proto.type != "BatchNormalization" &&
         (proto.type != "Conv" || proto.attributes.contains("auto_pad"));
}

// Leaves the outputs out of `scope` if an input is missing from it: its node has failed already.
void translate_node(const GraphPointer& graph, const NodeProto& proto, std::int64_t opset,
                    const std::set<std::string>& failed, Scope& scope) {
  const std::optional<Translator> translator = translator_for(proto);
  require(translator.has_value(), "the operator is not supported");
  Values inputs;
  for (const std::string& name : names_read(proto)) {
    if (!name.empty() && failed.contains(name)) return;
    require(name.empty() || scope.contains(name), "nothing before it gives its input \"{}\"", name);
    require(!scope[name].count, "the size of its input \"{}\" depends on the data", name);
    inputs.push_back(name.empty() ? Value{} : scope[name].value);
  }
  // `graph` keeps `proto` alive for as long as the layer may be built again.
  const auto build = [graph, &proto, opset,
                      translate = translator->translate](const Values& values) {
    Node node(proto, opset, values);
    Values results = translate(node);
    node.check_all_understood();
    return results;
  };
  Values results = add_layer({build, proto.name, proto.type, reads_shapes(proto)}, inputs);
  const Value count = translator->counted ? results.back() : Value{};
  if (count) results.pop_back();
  results.resize(std::max(results.size(), proto.outputs.size()));
  for (std::size_t i = 0; i < proto.outputs.size(); ++i) {
    if (proto.outputs[i].empty()) continue;
    require(static_cast<bool>(results[i]), "its output {} is not supported", i);
    scope[proto.outputs[i]] = {results[i], i == 0 ? count : Value{}};
  }
}

std::vector<Translated> translate_graph(const GraphPointer& graph, std::int64_t opset,
                                        Scope scope) {
  for (const auto& [name, tensor] : graph->initializers) scope[name] = {tensor};
  std::vector<std::string> problems;
  std::set<std::string> failed;
  for (const NodeProto& proto : graph->nodes) {
    try {
      translate_node(graph, proto, opset, failed, scope);
    } catch (const Error& error) {
      problems.push_back(message("node \"{}\" ({}): {}", proto.name, proto.type, error.what()));
    }
    for (const std::string& name : proto.outputs) {
      if (!scope.contains(name)) failed.insert(name);
    }
  }
  fail_on_untranslated(problems);

  std::vector<Translated> outputs;
  for (const std::string& name : graph->outputs) {
    require(!name.empty() && scope.contains(name), "nothing gives the output \"{}\"", name);
    outputs.push_back(scope[name]);
  }
  return outputs;
}

// The tensors whose values some translator needs in advance, and all that those are computed from.
std::set<std::string> needed_in_advance(const GraphProto& graph) {
  std::set<std::string> needed;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const bool reads_values = node->type != "Shape" && node->type != "Size";
    const auto is_needed = [&](const std::string& name) { return needed.contains(name); };
    if (reads_values && std::ranges::any_of(node->outputs, is_needed)) {
      for (const std::string& name : names_read(*node)) needed.insert(name);
    }
    for (const std::size_t index : translator_for(*node).value_or(Translator{}).parameters) {
      if (index < node->inputs.size()) needed.insert(node->inputs[index]);
    }
    needed.erase("");
  }
  return needed;
}

class OnnxFile final : public ModelFile {
 public:
  explicit OnnxFile(ModelProto model) : model_(std::move(model)) {
    // Larger inputs are data: a model that needs their values in advance is refused.
    constexpr std::int64_t kMaxParameters = 64;
    inputs = model_.graph->inputs;
    output_names = model_.graph->outputs;
    const std::set<std::string> needed = needed_in_advance(*model_.graph);
    for (const Port& input : inputs) {
      shapes_the_plan.push_back(needed.contains(input.name) &&
                                input.info.count() <= kMaxParameters);
    }
  }

  std::vector<Translated> translate(const std::vector<Value>& values) const override {
    Scope scope;
    for (std::size_t i = 0; i < values.size(); ++i) scope[inputs[i].name] = {values[i]};
    return translate_graph(model_.graph, model_.opset, std::move(scope));
  }

 private:
  ModelProto model_;
};

}  // namespace
}  // namespace weft::onnx

std::shared_ptr<const weft::ModelFile> weft::read_onnx(
    const std::shared_ptr<const MappedFile>& file, const std::string& path) {
  onnx::Files files{file, std::filesystem::absolute(path).parent_path()};
  return std::make_shared<const onnx::OnnxFile>(onnx::parse_model(files));
}
