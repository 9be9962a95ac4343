#include <cfloat>

#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/onnx/translators.hpp"
#include "graph/nodes/precision.hpp"

namespace weft::onnx {
namespace {

// The node's axes, to be reduced in any way. With `noop_with_empty_axes`, each element stands
// alone.
class Axes {
 public:
  explicit Axes(Node& node)
      : axes_(node.integers("axes", 1).value_or(Integers{})),
        keep_dims_(node.flag("keepdims", true)),
        none_(node.flag("noop_with_empty_axes") && axes_.empty()) {}

  using Reducer = Value (*)(const Value&, const Dims&, const ReduceOptions&);
  Value operator()(Reducer reduce, const Value& x, bool keep_dims = false) const {
    if (none_) return reduce == reduce_sum_squares ? x * x : x;
    return reduce(x, axes_, {.keep_dims = keep_dims || keep_dims_});
  }

 private:
  Dims axes_;
  bool keep_dims_;
  bool none_;
};

Translator simple(Axes::Reducer reduce) {
  const auto translate = [reduce](Node& node) -> Values {
    const DataType type = node.input(0).info().type;
    const Value x = cast(node.input(0), type == DataType::BOOL ? DataType::U8 : type);
    return {cast(Axes(node)(reduce, x), type)};
  };
  return {translate, {1}};
}

Translator composed(Value (*compute)(const Axes&, const Value&)) {
  const auto translate = [compute](Node& node) -> Values {
    return {cast(compute(Axes(node), widened(node.input(0))), node.input(0).info().type)};
  };
  return {translate, {1}};
}

// The largest element is taken out first, so that nothing overflows.
Value log_sum_exp(const Axes& over, const Value& x) {
  const Value largest = clamp(over(reduce_max, x, true), -FLT_MAX, FLT_MAX);
  const Value sum = over(reduce_sum, exp(x - largest));
  return log(sum) + reshape(largest, sum.shape());
}

Translator index_of(Value (*find)(const Value&, const Dims&, const IndexOptions&)) {
  return {[find](Node& node) -> Values {
    const Value& x = node.input(0);
    const int axis = resolve_axis(node.integer("axis", 0), x.shape().rank());
    const IndexOptions options{.keep_dims = node.flag("keepdims", true)};
    if (!node.flag("select_last_index")) return {find(x, {axis}, options)};
    const Value last = Tensor({}, std::vector{x.shape()[axis] - 1});
    return {last - find(reverse(x, {axis}), {axis}, options)};
  }};
}

}  // namespace

Translators reduction_translators() {
  using X = const Value&;
  return {
      {"ArgMax", index_of(argmax)},
      {"ArgMin", index_of(argmin)},
      {"ReduceL1", composed([](const Axes& over, X x) { return over(reduce_sum, abs(x)); })},
      {"ReduceL2",
       composed([](const Axes& over, X x) { return sqrt(over(reduce_sum_squares, x)); })},
      {"ReduceLogSum", composed([](const Axes& over, X x) { return log(over(reduce_sum, x)); })},
      {"ReduceLogSumExp", composed(log_sum_exp)},
      {"ReduceMax", simple(reduce_max)},
      {"ReduceMean", simple(reduce_mean)},
      {"ReduceMin", simple(reduce_min)},
      {"ReduceProd", simple(reduce_product)},
      {"ReduceSum", simple(reduce_sum)},
      {"ReduceSumSquare", simple(reduce_sum_squares)},
  };
}

}  // namespace weft::onnx
