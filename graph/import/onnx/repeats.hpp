#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "graph/import/onnx/proto.hpp"

namespace weft::onnx {

// Equal for nodes that differ only in their names and those of their tensors. Nothing for one with
// attributes that are not worth comparing, such as branches and large tensors.
std::optional<std::string> recipe_of(const NodeProto& node);

// Finds the nodes of one graph that PyTorch's exporter writes many times over: each small constant
// wherever it is used, and a mask's positions for each tensor that it selects from. Every repeat of
// those would cost a detector one more size to plan for.
class Repeats {
 public:
  // Takes the nodes in order, and makes each repeat an Identity of its original.
  void replace(NodeProto& node);

 private:
  // The earlier output that equals the node's only one, or null.
  const std::string* original_of(const NodeProto& node);

  std::unordered_map<std::string, std::string> outputs_by_recipe_;
  std::unordered_map<std::string, std::string> positions_;  // Each with its original.
};

}  // namespace weft::onnx
