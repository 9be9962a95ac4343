#include "graph/passes/contract_gelu.hpp"

#include <cmath>
#include <numbers>
#include <optional>

namespace weft {
namespace {

using enum ElementOp;

// The values on the way to GELU are products: factor x^inputs erf^errors (1 + erf)^gates, where erf
// is of x / sqrt 2.
struct Product {
  double factor = 1;
  int inputs = 0;
  int errors = 0;
  int gates = 0;

  // Files round their constants to float32.
  bool is(const Product& other) const {
    return std::abs(factor / other.factor - 1) < 1e-7 && inputs == other.inputs &&
           errors == other.errors && gates == other.gates;
  }
};

std::optional<Product> result_of(const Elementwise::Step& step,
                                 const std::vector<Product>& values) {
  if (step.op == CONSTANT) return Product{step.alpha};
  const Product& x = values[step.x];
  if (step.op == ERF && x.is({std::numbers::sqrt2 / 2, 1})) return Product{.errors = 1};
  if (arity(step.op) < 2) return std::nullopt;
  const Product& y = values[step.y];
  if (step.op == MUL) {
    return Product{x.factor * y.factor, x.inputs + y.inputs, x.errors + y.errors,
                   x.gates + y.gates};
  }
  if (step.op == DIV && y.is({y.factor}))
    return Product{x.factor / y.factor, x.inputs, x.errors, x.gates};
  const bool is_gate = (x.is({}) && y.is({.errors = 1})) || (y.is({}) && x.is({.errors = 1}));
  return step.op == ADD && is_gate ? std::optional(Product{.gates = 1}) : std::nullopt;
}

}  // namespace

void contract_gelu(Elementwise& chain) {
  if (chain.inputs != 1) return;
  std::vector<Product> values{{.inputs = 1}};
  for (const Elementwise::Step& step : chain.steps) {
    const std::optional<Product> result = result_of(step, values);
    if (!result) return;
    values.push_back(*result);
  }
  if (values.back().is({.factor = 0.5, .inputs = 1, .gates = 1})) chain = Elementwise::of(GELU);
}

}  // namespace weft
