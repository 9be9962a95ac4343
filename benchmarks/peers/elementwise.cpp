#include "benchmarks/peers/builders.hpp"

namespace weft::peers {

Builders builders() {
  Builders all;
  const auto unary = [&](const char* name, Value (*function)(const Value&)) {
    all[name] = [=](const Inputs& in, const Attributes&) -> Outputs { return {function(in[0])}; };
  };
  const auto binary = [&](const char* name, Value (*function)(const Value&, const Value&)) {
    all[name] = [=](const Inputs& in, const Attributes&) -> Outputs {
      return {function(in[0], in[1])};
    };
  };
  unary("abs", abs);
  unary("clamp", [](const Value& x) { return clamp(x, -0.5F, 1); });
  unary("elu", [](const Value& x) { return elu(x); });
  unary("erf", erf);
  unary("exp", exp);
  unary("gelu", gelu);
  unary("hard_sigmoid", [](const Value& x) { return hard_sigmoid(x); });
  unary("hard_swish", hard_swish);
  unary("leaky_relu", [](const Value& x) { return leaky_relu(x); });
  unary("log", log);
  unary("neg", operator-);
  unary("relu", relu);
  unary("sigmoid", sigmoid);
  unary("silu", silu);
  unary("softplus", softplus);
  unary("sqrt", sqrt);
  unary("tanh", tanh);
  binary("add", operator+);
  binary("div", operator/);
  binary("maximum", maximum);
  binary("minimum", minimum);
  binary("mul", operator*);
  binary("prelu", prelu);
  binary("sub", operator-);
  return all;
}

}  // namespace weft::peers
