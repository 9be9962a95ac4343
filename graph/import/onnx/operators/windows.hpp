// What ONNX's convolutions and pools share.
#pragma once

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/translators.hpp"
#include "graph/import/same_padding.hpp"

namespace weft::onnx {

enum class AutoPad : std::uint8_t { NOTSET, VALID, SAME_UPPER, SAME_LOWER };

inline AutoPad auto_pad_of(Node& node) {
  const auto mode = static_cast<AutoPad>(
      node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}));
  const Dims pads = node.dims("pads");
  require(mode != AutoPad::VALID || pads == Dims::filled(pads.rank(), 0),
          "auto_pad is VALID, but pads is {}", pads);
  return mode;
}

inline Dims filter_size(Node& node, const Value& weights) {
  require_rank(weights.info(), "the weights", 3, 5);
  const Dims size = weights.shape().slice(2, weights.shape().rank());
  const Dims declared = node.dims("kernel_shape");
  require(declared.empty() || declared == size, "kernel_shape is {}, but the weights have {}",
          declared, size);
  return size;
}

// The window of `size` over input 0, with `auto_pad` turned into explicit padding.
inline WindowParameters window_of(Node& node, const Dims& size) {
  WindowParameters parameters{size, node.dims("strides"), node.dims("pads"),
                              node.dims("dilations")};
  const AutoPad mode = auto_pad_of(node);
  if (mode != AutoPad::NOTSET) parameters.padding = {};
  if (mode >= AutoPad::SAME_UPPER) {
    parameters.padding =
        same_padding(node.input(0).shape(), parameters, mode == AutoPad::SAME_UPPER);
  }
  return parameters;
}

// As `for_any_shapes`, for a convolution: it looks at extents only to work its padding out.
inline Translator convolution(Translator translator) {
  translator.reads_shapes = [](const NodeProto& node) {
    return node.attributes.contains("auto_pad") || node.attributes.contains("output_shape");
  };
  return translator;
}

}  // namespace weft::onnx
