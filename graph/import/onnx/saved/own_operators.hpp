// The operators of Weft's own domain.
#pragma once

#include <weft/layer.hpp>

#include "graph/import/onnx/saved/format.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {

// Makes a standard node the variant that its notes ask for, which no file spells that way; and
// back.
void apply_notes(const Notes& notes, NodeProto& node);
Notes take_notes(NodeProto& node);

// The type and the attributes of any built-in node; nothing for another.
std::optional<NodeProto> in_own_domain(const INode& node);

// Gives the layer of `node` its `Origin`. `reads` names its arguments.
void remember_origin(Layer& layer, const NodeProto& node, std::int64_t opset,
                     std::vector<std::string> reads);

// Marks a layer that only tells Weft the size of its first input, which ONNX knows anyway.
Layer saved_as_identity(Layer layer);

}  // namespace weft::onnx
