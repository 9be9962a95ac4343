#include <weft/nodes/elementwise.hpp>

#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

Translator unary(Value (*function)(const Value&)) {
  return {[function](Node& node) -> Values { return {function(node.input(0))}; }};
}

Translator binary(Value (*function)(const Value&, const Value&)) {
  return {[function](Node& node) -> Values { return {function(node.input(0), node.input(1))}; }};
}

}  // namespace

Translators arithmetic_translators() {
  return {
      {"Add", binary(operator+)}, {"Div", binary(operator/)},  {"Mul", binary(operator*)},
      {"Relu", unary(relu)},      {"Sigmoid", unary(sigmoid)}, {"Sub", binary(operator-)},
  };
}

}  // namespace weft::onnx
