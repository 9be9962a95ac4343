#include "graph/import/onnx/repeats.hpp"

#include <optional>

#include "compute/message.hpp"

namespace weft::onnx {
namespace {

constexpr std::size_t kMostBytes = 64;

std::string text_of(const void* data, std::size_t bytes) {
  return message("{}:", bytes).append(static_cast<const char*>(data), bytes);
}

// Equal for equal attributes. Nothing for kinds and sizes that are not worth comparing.
std::optional<std::string> text_of(const std::map<std::string, Attribute>& attributes) {
  std::string text;
  for (const auto& [name, attribute] : attributes) {
    text += text_of(name.data(), name.size());
    const auto* tensor = std::get_if<Tensor>(&attribute);
    if (const auto* list = std::get_if<std::vector<std::int64_t>>(&attribute)) {
      text += text_of(list->data(), list->size() * sizeof(std::int64_t));
    } else if (tensor != nullptr && tensor->info.bytes() <= kMostBytes) {
      text += to_string(tensor->info) + text_of(tensor->data, tensor->info.bytes());
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace

const std::string* Repeats::original_of(const NodeProto& node) {
  if (node.outputs.size() != 1 || node.outputs[0].empty() || node.inputs.size() > 1) return nullptr;
  const std::string none;
  const std::string* input = node.inputs.empty() ? &none : node.inputs.data();
  if (node.type == "Transpose" && positions_.contains(*input)) {
    input = positions_[*input];
  } else if (node.type != "NonZero" && node.type != "Constant") {
    return nullptr;
  }
  const std::optional<std::string> attributes = text_of(node.attributes);
  if (!attributes) return nullptr;
  const auto [entry, is_new] = outputs_by_recipe_.try_emplace(
      node.type + text_of(input->data(), input->size()) + *attributes, node.outputs.data());
  if (node.type == "NonZero") positions_[node.outputs[0]] = entry->second;
  return is_new ? nullptr : entry->second;
}

}  // namespace weft::onnx
