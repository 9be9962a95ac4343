#include <weft/nodes/reduce.hpp>

#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

using Reducer = Value (*)(const Value&, const Dims&, const ReduceOptions&);

Translator reduction(Reducer reduce) {
  const auto translate = [reduce](Node& node) -> Values {
    const Dims axes(node.integers("axes", 1).value_or(Integers{}));
    const ReduceOptions options{.keep_dims = node.flag("keepdims", true)};
    if (node.flag("noop_with_empty_axes") && axes.empty()) return {node.input(0)};
    return {reduce(node.input(0), axes, options)};
  };
  return {translate, {1}};
}

}  // namespace

Translators reduction_translators() {
  return {
      {"ReduceMax", reduction(reduce_max)}, {"ReduceMean", reduction(reduce_mean)},
      {"ReduceMin", reduction(reduce_min)}, {"ReduceProd", reduction(reduce_product)},
      {"ReduceSum", reduction(reduce_sum)},
  };
}

}  // namespace weft::onnx
