// The operators that call subgraphs, which are built in place.
#include <weft/nodes/copy.hpp>
#include <weft/nodes/typed.hpp>

#include "graph/import/tflite/subgraph.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;

Subgraph called(Op op, int field) { return {op.file, op.number(field), op.depth + 1}; }

// With a condition that only a run knows, both branches are computed.
Values branch(Op op) {
  op.ignore({0, 1});
  const Value& condition = op.input(0);
  const Values arguments(op.inputs.begin() + 1, op.inputs.end());
  if (condition.constant()) return called(op, op.integer(0) != 0 ? 0 : 1)(arguments);
  Values results = called(op, 0)(arguments);
  const Values otherwise = called(op, 1)(arguments);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Value& other = entry(otherwise, static_cast<std::int64_t>(i), "result");
    require(results[i].shape() == other.shape(),
            "its branches give {} and {}, and its condition is known only at run time",
            results[i].shape(), other.shape());
    results[i] = where(reshape(condition, {}), results[i], other);
  }
  return results;
}

// An endless one runs into the limit on nodes.
Values unrolled_loop(Op op) {
  Subgraph condition = called(op, 0);
  Subgraph body = called(op, 1);
  Values state = op.inputs;
  while (true) {
    const Values results = condition(state);
    const Tensor* goes_on = entry(results, 0, "result").constant();
    require(goes_on != nullptr,
            "its condition is known only at run time; it must follow from constants and shapes");
    if (entry(to_reals(*goes_on), 0, "element") == 0) return state;
    state = body(state);
  }
}

Values decomposition(Op op) {
  op.ignore({0, 2, 3, 4});  // A name, attributes and a version for what the subgraph computes.
  return called(op, 1)(op.inputs);
}

}  // namespace

Translators control_translators() {
  return {
      {"IF", {branch, Takes::CODES}},
      {"STABLEHLO_COMPOSITE", {decomposition, Takes::CODES}},
      {"WHILE", {unrolled_loop, Takes::CODES}},
  };
}

}  // namespace weft::tflite
