// Translators for operators that are one function of their inputs, and have no attributes.
#pragma once

#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {

using UnaryFunction = Value (*)(const Value&);
using BinaryFunction = Value (*)(const Value&, const Value&);

inline Translator unary(UnaryFunction function) {
  return {[function](Node& node) -> Values { return {function(node.input(0))}; }};
}

inline Translator binary(BinaryFunction function) {
  return {[function](Node& node) -> Values { return {function(node.input(0), node.input(1))}; }};
}

// For a function that reads the node itself, and gives its one output.
inline Translator single(Value (*function)(Node&)) {
  return {[function](Node& node) -> Values { return {function(node)}; }};
}

}  // namespace weft::onnx
