#include <weft/nodes/copy.hpp>
#include <weft/nodes/normalize.hpp>

#include "compute/message.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

Values translate_batch_norm(Node& node) {
  require(!node.flag("training_mode") && node.flag("is_test", node.opset() >= 7),
          "it is in training mode");
  require(node.flag("spatial", true), "spatial is 0; expected statistics per channel");
  node.ignore("momentum");
  return {batch_norm(node.input(0), node.input(1), node.input(2), node.input(3), node.input(4),
                     {node.real("epsilon", 1e-5F)})};
}

Values translate_lrn(Node& node) {
  return {lrn(node.input(0), {node.required<std::int64_t>("size"), node.real("alpha", 1e-4F),
                              node.real("beta", 0.75F), node.real("bias", 1)})};
}

// Before opset 13 it ran over all axes from `axis` on.
Translator softmax_translator(Value (*function)(const Value&, std::int64_t)) {
  return {[function](Node& node) -> Values {
    const Value& x = node.input(0);
    if (node.opset() >= 13) return {function(x, node.integer("axis", -1))};
    const std::int64_t axis = node.integer("axis", 1);
    if (axis == -1 || axis == x.shape().rank() - 1) return {function(x, -1)};
    return {reshape(function(flatten(x, axis), -1), x.shape())};
  }};
}

}  // namespace

Translators normalization_translators() {
  return {
      {"BatchNormalization", {translate_batch_norm}},
      {"LRN", {translate_lrn}},
      {"LogSoftmax", softmax_translator(log_softmax)},
      {"Softmax", softmax_translator(softmax)},
  };
}

}  // namespace weft::onnx
