// Walks an ONNX graph, and adds each node as a layer.
#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include <weft/layer.hpp>

#include "compute/budget.hpp"
#include "compute/message.hpp"
#include "graph/import/model_file.hpp"
#include "graph/import/onnx/repeats.hpp"
#include "graph/import/onnx/saved/own_operators.hpp"
#include "graph/import/onnx/saved/saved_file.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

using GraphPointer = std::shared_ptr<const GraphProto>;
using Scope = std::unordered_map<std::string, Translated>;

void translate_nodes(const GraphPointer& graph, std::int64_t opset, Scope& scope);

// What a node reads: its inputs, and then what its subgraphs take from outside.
std::vector<std::string> names_read(const NodeProto& node) {
  std::vector<std::string> names = node.inputs;
  if (node.type != "If") return names;  // On any other node, a subgraph is refused.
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
  constexpr double kStepsPerName = 256;
  spend_work(kStepsPerName * static_cast<double>(names.size()));
  return names;
}

// For each name that each node reads, backwards: whether nothing needs it after that.
std::vector<bool> last_reads(const GraphProto& graph) {
  std::unordered_set<std::string> needed(graph.outputs.begin(), graph.outputs.end());
  std::vector<bool> is_last;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (auto names = names_read(*node); !names.empty(); names.pop_back()) {
      is_last.push_back(needed.insert(std::move(names.back())).second);
    }
  }
  return is_last;
}

// A node needs the real size of a tensor that has a count, which splits the plan.
const Value& exact_value(const std::string& name, Scope& scope) {
  Translated& entry = scope[name];
  if (!entry.count) return entry.value;
  const auto trim = [](const Values& in) { return Values{first_rows(in[0], in[1])}; };
  entry = {
      add_layer(saved_as_identity({trim, name, "", false}), {entry.value, entry.count}).front()};
  return entry.value;
}

// Only the branch taken is added.
Translator if_translator(const NodeProto& proto) {
  const auto translate = [names = names_read(proto)](Node& node) {
    const bool taken = node.number("", 0).value_or(0) != 0;
    node.ignore(taken ? "else_branch" : "then_branch");
    Scope scope;
    for (std::size_t i = 1; i < names.size(); ++i) scope[names[i]] = {node.optional_input(i)};
    const auto branch = node.required<GraphPointer>(taken ? "then_branch" : "else_branch");
    translate_nodes(branch, node.opset(), scope);
    Values results;
    for (const std::string& name : branch->outputs) results.push_back(exact_value(name, scope));
    return results;
  };
  return {translate, {0}};
}

std::optional<Translator> translator_for(const NodeProto& proto) {
  if (proto.type == "If") return if_translator(proto);
  const auto found = translators().find(proto.type);
  return found == translators().end() ? std::nullopt : std::optional(found->second);
}

// Its results are the outputs that the node names, and then any count.
Layer layer_for(const NodeProto& original, std::int64_t opset, const Translator& translator) {
  // A layer that may be built again keeps its own node, and not the whole file's.
  const auto kept = std::make_shared<const NodeProto>(original);
  auto build = [kept, opset, translate = translator.translate,
                counted = translator.counted](const Values& values) {
    const NodeProto& proto = *kept;
    Node node(proto, opset, values);
    const Values given = translate(node);
    node.check_all_understood();
    Values results;
    for (std::size_t i = 0; i < proto.outputs.size(); ++i) {
      if (proto.outputs[i].empty()) continue;
      require(i + counted < given.size() && given[i], "its output {} is not supported", i);
      results.push_back(given[i]);
    }
    if (counted) results.push_back(given.back());
    return results;
  };
  Layer layer{std::move(build), kept->name, kept->type, translator.reads_shapes(*kept),
              translator.parameters};
  remember_origin(layer, *kept, opset, names_read(*kept));
  return layer;
}

// The layers of one graph's nodes. Those that differ only in names are copies of one, which lets
// the graph keep one for all.
class Layers {
 public:
  explicit Layers(std::int64_t opset) : opset_(opset) {}

  Layer of(const NodeProto& proto, const Translator& translator) {
    const auto recipe = proto.inputs.empty() ? std::nullopt : recipe_of(proto);
    if (!recipe) return layer_for(proto, opset_, translator);
    Layer& known = by_recipe_[*recipe];
    if (!known.build) known = layer_for(proto, opset_, translator);
    known.name = proto.name;
    return known;
  }

 private:
  std::int64_t opset_;
  std::unordered_map<std::string, Layer> by_recipe_;
};

void check_operators_in_branches(const NodeProto& proto) {
  for (const auto& [name, attribute] : proto.attributes) {
    const auto* subgraph = std::get_if<GraphPointer>(&attribute);
    if (subgraph == nullptr) continue;
    for (const NodeProto& inner : (*subgraph)->nodes) {
      require(translator_for(inner).has_value(), "its {} has a {}, which is not supported", name,
              inner.type);
      check_operators_in_branches(inner);
    }
  }
}

// Nothing is known of its results until a run.
Values add_unchecked(Layer layer, const Values& inputs, const NodeProto& proto, bool counted) {
  check_operators_in_branches(proto);
  const auto named = std::ssize(proto.outputs) - std::ranges::count(proto.outputs, "");
  layer.examples.assign(named, {DataType::F32, {1}});
  if (counted) layer.examples.emplace_back(DataType::I32, Shape{});
  return add_layer(layer, inputs);
}

bool is_an_alias(const NodeProto& proto) {
  return proto.type == "Identity" && proto.attributes.empty() && proto.inputs.size() == 1 &&
         proto.outputs.size() == 1;
}

// Leaves the outputs out of `scope` if an input is missing from it: its node has failed already.
void translate_node(const NodeProto& proto, std::span<const std::string> reads, Layers& layers,
                    const std::set<std::string>& failed, Scope& scope) {
  const std::optional<Translator> translator = translator_for(proto);
  require(translator.has_value(), "the operator is not supported");
  Values inputs;
  for (const std::string& name : reads) {
    if (!name.empty() && failed.contains(name)) return;
    require(name.empty() || scope.contains(name), "nothing before it gives its input \"{}\"", name);
    inputs.push_back(name.empty() ? Value{} : exact_value(name, scope));
  }
  if (is_an_alias(proto) && inputs.front()) {
    scope[proto.outputs.front()] = {inputs.front()};
    return;
  }
  Layer layer = layers.of(proto, *translator);
  std::optional<Values> results = try_to_add(layer, inputs);
  if (!results) results = add_unchecked(std::move(layer), inputs, proto, translator->counted);
  auto next = results->begin();
  for (const std::string& name : proto.outputs) {
    if (!name.empty()) scope[name] = {*next++, translator->counted ? results->back() : Value{}};
  }
}

void translate_nodes(const GraphPointer& graph, std::int64_t opset, Scope& scope) {
  for (const auto& [name, tensor] : graph->initializers) scope[name] = {tensor};
  std::vector<std::string> problems;
  std::set<std::string> failed;
  std::vector<bool> is_last = last_reads(*graph);
  Layers layers(opset);
  for (const NodeProto& proto : graph->nodes) {
    const std::vector<std::string> reads = names_read(proto);
    try {
      translate_node(proto, reads, layers, failed, scope);
    } catch (const Error& error) {
      pass_on_if_final(error);
      problems.push_back(message("node \"{}\" ({}): {}", proto.name, proto.type, error.what()));
    }
    for (const std::string& name : proto.outputs) {
      if (!scope.contains(name)) failed.insert(name);
    }
    for (const std::string& name : reads) {
      if (is_last.back()) scope.erase(name);
      is_last.pop_back();
    }
  }
  fail_on_untranslated(problems);
  for (const std::string& name : graph->outputs) {
    require(!name.empty() && scope.contains(name), "nothing gives the output \"{}\"", name);
  }
}

// An output behind an unchecked node takes its example from the file.
Value as_declared(const Value& output, const TensorInfo& declared) {
  const TensorInfo found = output.info();
  const bool has_rank = declared.rank() == 0 || declared.rank() == found.rank();
  if (!is_example(output) || (declared.type == found.type && has_rank)) return output;
  const auto pass = [](const Values& in) { return in; };
  return add_layer(saved_as_identity({.build = pass, .examples = {declared}}), {output}).front();
}

// The names whose values some node needs in advance.
std::set<std::string> parameters_in(const GraphProto& graph) {
  std::set<std::string> names;
  for (const NodeProto& node : graph.nodes) {
    const Translator translator = translator_for(node).value_or(Translator{});
    for (const std::size_t index : translator.parameters) {
      if (index < node.inputs.size()) names.insert(node.inputs[index]);
    }
  }
  return names;
}

class OnnxFile final : public ModelFile {
 public:
  explicit OnnxFile(ModelProto model) : model_(std::move(model)) {
    inputs = model_.graph->inputs;
    unranked = model_.graph->unranked;
    output_names = model_.graph->outputs;
    spend_on_ports(inputs.size() + output_names.size());
    const std::set<std::string> parameters = parameters_in(*model_.graph);
    for (const Port& input : inputs) shapes_the_plan.push_back(parameters.contains(input.name));
  }

  std::vector<Translated> translate(const std::vector<Value>& values) const override {
    Scope scope;
    for (std::size_t i = 0; i < values.size(); ++i) scope[inputs[i].name] = {values[i]};
    translate_nodes(model_.graph, model_.opset, scope);
    for (const auto& [name, info] : model_.graph->declared_outputs) {
      scope[name].value = as_declared(scope[name].value, info);
    }
    std::vector<Translated> outputs;
    outputs.reserve(output_names.size());
    for (const std::string& name : output_names) outputs.push_back(scope[name]);
    return outputs;
  }

 private:
  ModelProto model_;
};

}  // namespace
}  // namespace weft::onnx

std::shared_ptr<weft::ModelFile> weft::read_onnx(const std::shared_ptr<const MappedFile>& file,
                                                 const std::string& path) {
  onnx::Files files{file, std::filesystem::absolute(path).parent_path()};
  return onnx::with_notes(file->bytes(), onnx::parse_model(files), [](onnx::ModelProto model) {
    return std::make_shared<onnx::OnnxFile>(std::move(model));
  });
}
