#include <weft/nodes/fourier.hpp>

#include "graph/import/onnx/operators/functions.hpp"

namespace weft::onnx {
namespace {

// Before opset 20 the axis was an attribute, with another default.
Values translate_dft(Node& node) {
  DftOptions options{.inverse = node.flag("inverse"), .one_sided = node.flag("onesided")};
  if (node.opset() < 20) options.axis = node.integer("axis", 1);
  if (node.optional_input(1)) options.length = one_integer(node, 1);
  if (node.optional_input(2)) options.axis = one_integer(node, 2);
  return {dft(node.input(0), options)};
}

}  // namespace

Translators fourier_translators() { return {{"DFT", {translate_dft, {1, 2}}}}; }

}  // namespace weft::onnx
