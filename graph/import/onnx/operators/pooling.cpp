#include <weft/nodes/pool.hpp>

#include "graph/import/onnx/operators/windows.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

PoolOptions options_of(Node& node) {
  const WindowParameters window = window_of(node, Dims(node.required<Integers>("kernel_shape")));
  return {window.size, window.stride, window.padding, window.dilation, node.flag("ceil_mode")};
}

Values translate_max_pool(Node& node) {
  node.ignore("storage_order");
  return {max_pool(node.input(0), options_of(node))};
}

Values translate_average_pool(Node& node) {
  PoolOptions options = options_of(node);
  options.count_padding = node.flag("count_include_pad");
  return {average_pool(node.input(0), options)};
}

}  // namespace

Translators pooling_translators() {
  return {
      {"AveragePool", {translate_average_pool}},
      {"GlobalAveragePool",
       {[](Node& node) -> Values { return {global_average_pool(node.input(0))}; }}},
      {"GlobalMaxPool", {[](Node& node) -> Values { return {global_max_pool(node.input(0))}; }}},
      {"MaxPool", {translate_max_pool}},
  };
}

}  // namespace weft::onnx
