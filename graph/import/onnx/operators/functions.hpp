// Shorthands for the translators of simple operators.
#pragma once

#include "compute/message.hpp"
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

// An input that `Translator::parameters` lists.
inline std::int64_t one_integer(const Node& node, std::size_t index) {
  const Integers values = node.integers(index);
  require(values.size() == 1, "input {} has {} values; expected one", index, values.size());
  return values[0];
}

}  // namespace weft::onnx
