#include "graph/import/onnx/repeats.hpp"

namespace weft::onnx {
namespace {

constexpr std::size_t kMostBytes = 64;

// Its size goes first, so that no two lists of pieces run together alike.
template <class T>
void append(std::string& recipe, const T* data, std::size_t count = 1) {
  recipe += std::to_string(count * sizeof(T)) + ':';
  recipe.append(reinterpret_cast<const char*>(data), count * sizeof(T));
}

bool append_value(std::string& recipe, const Attribute& attribute) {
  recipe += static_cast<char>(attribute.index());
  const auto* held = std::get_if<TensorPointer>(&attribute);
  const Tensor* tensor = held != nullptr ? held->get() : nullptr;
  if (const auto* real = std::get_if<float>(&attribute)) {
    append(recipe, real);
  } else if (const auto* integer = std::get_if<std::int64_t>(&attribute)) {
    append(recipe, integer);
  } else if (const auto* text = std::get_if<std::string>(&attribute)) {
    append(recipe, text->data(), text->size());
  } else if (const auto* list = std::get_if<std::vector<std::int64_t>>(&attribute)) {
    append(recipe, list->data(), list->size());
  } else if (tensor != nullptr && tensor->info.bytes() <= kMostBytes) {
    append(recipe, &tensor->info.type);
    append(recipe, tensor->info.shape.begin(), tensor->info.rank());
    append(recipe, static_cast<const char*>(tensor->data), tensor->info.bytes());
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> recipe_of(const NodeProto& node) {
  std::string recipe;
  append(recipe, node.type.data(), node.type.size());
  for (const auto* names : {&node.inputs, &node.outputs}) {
    for (const std::string& name : *names) recipe += name.empty() ? '-' : '+';
    recipe += ';';
  }
  for (const auto& [name, attribute] : node.attributes) {
    append(recipe, name.data(), name.size());
    if (!append_value(recipe, attribute)) return std::nullopt;
  }
  return recipe;
}

void Repeats::replace(NodeProto& node) {
  const std::string* original = original_of(node);
  if (original == nullptr) return;
  node.type = "Identity";
  node.inputs = {*original};
  node.attributes.clear();
}

const std::string* Repeats::original_of(const NodeProto& node) {
  if (node.outputs.size() != 1 || node.outputs[0].empty() || node.inputs.size() > 1) return nullptr;
  const std::string none;
  const std::string* input = node.inputs.empty() ? &none : node.inputs.data();
  if (node.type == "Transpose" && positions_.contains(*input)) {
    input = &positions_[*input];
  } else if (node.type != "NonZero" && node.type != "Constant") {
    return nullptr;
  }
  std::optional<std::string> recipe = recipe_of(node);
  if (!recipe) return nullptr;
  append(*recipe, input->data(), input->size());
  const auto [entry, is_new] = outputs_by_recipe_.try_emplace(*recipe, node.outputs[0]);
  if (node.type == "NonZero") positions_[node.outputs[0]] = entry->second;
  return is_new ? nullptr : &entry->second;
}

}  // namespace weft::onnx
