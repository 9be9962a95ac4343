// From ONNX operators to functions of the public graph API.
#pragma once

#include <functional>
#include <map>

#include "graph/import/onnx/node.hpp"

namespace weft::onnx {

struct Translator {
  // Gives the node's outputs in order; those that the node does not want may be left off or empty.
  // It sees fixed shapes, and is called again when they change.
  std::function<Values(Node&)> translate;
  // The inputs whose values it needs. Where a run computes one, the plan is split.
  std::vector<std::size_t> parameters = {};
  // Whether it gives one more value at the end: how many rows of its outputs are in use.
  bool counted = false;
  // Whether it looks at extents, for a node with these attributes.
  bool (*reads_shapes)(const NodeProto&) = [](const NodeProto&) { return true; };
};

// For a translator that looks at no extent. Its nodes stay ordinary ones when shapes are open, so
// that a batch norm can fold into a convolution, and weights are prepared once for all plans.
inline Translator for_any_shapes(Translator translator) {
  translator.reads_shapes = [](const NodeProto&) { return false; };
  return translator;
}

using Translators = std::map<std::string, Translator>;

// Each file of operators/ defines one of these.
Translators activation_translators();
Translators arithmetic_translators();
Translators attention_translators();
Translators contributed_translators();
Translators conv_transpose_translators();
Translators conversion_translators();
Translators dense_translators();
Translators detection_translators();
Translators fourier_translators();
Translators indexing_translators();
Translators logic_translators();
Translators normalization_translators();
Translators own_translators();  // In saved/.
Translators pooling_translators();
Translators recurrent_translators();
Translators reduction_translators();
Translators resize_translators();
Translators shape_translators();

// All of them.
const Translators& translators();

}  // namespace weft::onnx
