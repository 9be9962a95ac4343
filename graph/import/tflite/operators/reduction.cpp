// Sums, extremes and the places of extremes.
#include <algorithm>

#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;
using X = const Value&;
using Reducer = Value (*)(X, const Dims&, const ReduceOptions&);

// No axes means no reduction, and an axis may be listed twice.
Value reduce_listed(Op op, Reducer reduce, X x, const Quantization& codes = {}) {
  const bool keep_dims = op.flag(0);
  Dims axes;
  for (const std::int64_t listed : op.integers(1)) {
    const int axis = resolve_axis(listed, x.shape().rank());
    if (std::ranges::count(axes, axis) == 0) axes.push_back(axis);
  }
  return axes.empty() ? x : reduce(x, axes, {keep_dims, codes});
}

Translator reduction(Reducer reduce) {
  return single([reduce](Op op) { return reduce_listed(op, reduce, op.input(0)); }).reading({1});
}

// Sums of 8-bit codes are exact, which matters where the result's steps are tiny.
Translator summation(Reducer reduce) {
  const auto translate = [reduce](Op op) {
    const TensorInfo x = op.input(0).info();
    const TensorInfo& y = op.declared_outputs.front().info;
    if (!x.quantization) return reduce_listed(op, reduce, op.input(0));
    if (size_of(x.type) > 1 || x.type != y.type || op.integers(1).empty()) {
      return reduce_listed(op, reduce, dequantize(op.input(0)));
    }
    return reduce_listed(op, reduce, op.input(0), y.quantization);
  };
  return single(translate, Takes::CODES).reading({1});
}

Translator logical_reduction(Reducer reduce) {
  const auto translate = [reduce](Op op) {
    return cast(reduce_listed(op, reduce, cast(op.input(0), DataType::U8)), DataType::BOOL);
  };
  return single(translate).reading({1});
}

Translator index_of(Value (*find)(X, const Dims&, const IndexOptions&)) {
  const auto translate = [find](Op op) {
    op.ignore({0});  // The output's type.
    const Value& x = op.input(0);
    return find(x.info().type == DataType::BOOL ? cast(x, DataType::U8) : x, {op.integer(1)},
                {.index_type = op.output_type()});
  };
  return single(translate).reading({1});
}

}  // namespace

Translators reduction_translators() {
  return {
      {"ARG_MAX", index_of(argmax)},
      {"ARG_MIN", index_of(argmin)},
      {"MEAN", summation(reduce_mean)},
      {"REDUCE_ALL", logical_reduction(reduce_min)},
      {"REDUCE_ANY", logical_reduction(reduce_max)},
      {"REDUCE_MAX", reduction(reduce_max)},
      {"REDUCE_MIN", reduction(reduce_min)},
      {"REDUCE_PROD", reduction(reduce_product)},
      {"SUM", summation(reduce_sum)},
  };
}

}  // namespace weft::tflite
