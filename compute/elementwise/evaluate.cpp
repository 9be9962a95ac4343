#include "compute/elementwise/evaluate.hpp"

#include <cmath>
#include <numbers>

#include "compute/message.hpp"

namespace weft {
namespace {

double larger(double x, double y) { return x > y || std::isnan(x) ? x : y; }
double smaller(double x, double y) { return x < y || std::isnan(x) ? x : y; }
double clamp(double x, double low, double high) { return smaller(larger(x, low), high); }
double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// The angle of the point (x, y), for x >= 0: it is halved until it equals its own tangent. Every
// program links this file, and glibc's tan, asin, acos and atan would bring 47 KB with them.
double angle(double x, double y) {
  if (std::abs(y) > 1e-8 * x) return 2 * angle(x + std::sqrt(x * x + y * y), y);
  return y / x;
}

double apply(const Elementwise::Step& step, double x, double y) {
  switch (step.op) {
    case ElementOp::CONSTANT: return step.alpha;
    case ElementOp::ABS: return std::abs(x);
    case ElementOp::NEG: return -x;
    case ElementOp::SQRT: return std::sqrt(x);
    case ElementOp::EXP: return std::exp(x);
    case ElementOp::LOG: return std::log(x);
    case ElementOp::ERF: return std::erf(x);
    case ElementOp::RELU: return larger(x, 0);
    case ElementOp::CLAMP: return clamp(x, step.alpha, step.beta);
    case ElementOp::LEAKY_RELU: return x < 0 ? step.alpha * x : x;
    case ElementOp::ELU: return x < 0 ? step.alpha * std::expm1(x) : x;
    case ElementOp::SIGMOID: return sigmoid(x);
    case ElementOp::TANH: return std::tanh(x);
    case ElementOp::SILU: return x * sigmoid(x);
    case ElementOp::GELU: return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case ElementOp::HARD_SIGMOID: return clamp(step.alpha * x + step.beta, 0, 1);
    case ElementOp::HARD_SWISH: return x * clamp(x / 6 + 0.5, 0, 1);
    case ElementOp::SOFTPLUS: return larger(x, 0) + std::log1p(std::exp(-std::abs(x)));
    case ElementOp::FLOOR: return std::floor(x);
    case ElementOp::CEIL: return std::ceil(x);
    case ElementOp::ROUND: return std::nearbyint(x);
    case ElementOp::SIGN: return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
    case ElementOp::SIN: return std::sin(x);
    case ElementOp::COS: return std::cos(x);
    case ElementOp::TAN: return std::sin(x) / std::cos(x);
    case ElementOp::ASIN: return angle(std::sqrt((1 - x) * (1 + x)), x);
    case ElementOp::ACOS: return 2 * angle(std::sqrt(1 + x), std::sqrt(1 - x));
    case ElementOp::ATAN: return angle(1, clamp(x, -1e100, 1e100));
    case ElementOp::SINH: return std::sinh(x);
    case ElementOp::COSH: return std::cosh(x);
    case ElementOp::ASINH: return std::asinh(x);
    case ElementOp::ACOSH: return std::acosh(x);
    case ElementOp::ATANH: return std::atanh(x);
    case ElementOp::ADD: return x + y;
    case ElementOp::SUB: return x - y;
    case ElementOp::MUL: return x * y;
    case ElementOp::DIV: return x / y;
    case ElementOp::MINIMUM: return smaller(x, y);
    case ElementOp::MAXIMUM: return larger(x, y);
    case ElementOp::POW: return std::pow(x, y);
    case ElementOp::FMOD: return std::fmod(x, y);
    case ElementOp::PRELU: return x < 0 ? y * x : x;
  }
  fail("{} is not an element-wise function", static_cast<int>(step.op));
}

}  // namespace

void check_steps(const Elementwise& chain) {
  require(chain.inputs >= 1 && chain.inputs <= kMaxChainInputs,
          "the chain has {} inputs; expected 1 to {}", chain.inputs, kMaxChainInputs);
  require(chain.steps.size() <= kMaxChainSteps, "the chain has {} steps; expected at most {}",
          chain.steps.size(), kMaxChainSteps);
  int known = chain.inputs;
  for (const Elementwise::Step& step : chain.steps) {
    const auto check_operand = [&](int value) {
      require(value >= 0 && value < known, "a step reads value {}; expected one below {}", value,
              known);
    };
    require(step.op <= ElementOp::PRELU, "{} is not an element-wise function",
            static_cast<int>(step.op));
    if (arity(step.op) > 0) check_operand(step.x);
    if (arity(step.op) > 1) check_operand(step.y);
    require(step.op != ElementOp::CLAMP || step.alpha <= step.beta,
            "the bounds are {} and {}; expected the lower one first", step.alpha, step.beta);
    ++known;
  }
}

double evaluate(const Elementwise& chain, std::vector<double>& values) {
  for (const Elementwise::Step& step : chain.steps) {
    const int operands = arity(step.op);
    values.push_back(
        apply(step, operands > 0 ? values[step.x] : 0, operands > 1 ? values[step.y] : 0));
  }
  return values.back();
}

}  // namespace weft
