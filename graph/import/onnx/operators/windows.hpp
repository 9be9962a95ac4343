// What ONNX's convolutions and pools share.
#pragma once

#include "graph/import/onnx/node.hpp"
#include "graph/import/same_padding.hpp"

namespace weft::onnx {

// The window of `size` over input 0, with `auto_pad` turned into explicit padding.
inline WindowParameters window_of(Node& node, const Dims& size) {
  WindowParameters parameters{size, node.dims("strides"), node.dims("pads"),
                              node.dims("dilations")};
  enum { kExplicit, kValid, kSameUpper, kSameLower };
  const int mode = node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
  if (mode != kExplicit) parameters.padding = {};
  if (mode >= kSameUpper) {
    parameters.padding = same_padding(node.input(0).shape(), parameters, mode == kSameUpper);
  }
  return parameters;
}

}  // namespace weft::onnx
