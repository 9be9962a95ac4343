#include "kernels_cl/elementwise/formula_source.hpp"

#include <array>

#include <weft/opencl_kernel.hpp>

#include "compute/elementwise/formulas.hpp"
#include "compute/message.hpp"

namespace weft::opencl {
namespace {

// A program may define quicker ones.
constexpr std::string_view kDefaults = R"(#ifndef QUICK_EXP
#define QUICK_EXP exp
#define QUOTIENT(x, y) ((x) / (y))
#endif
)";

// An expression of the type `Real`, which is safe to use as an operand.
struct Text {
  std::string code;
};

Text fill(std::string_view pattern, const Text& a, const Text& b = {}, const Text& c = {}) {
  return {message(pattern, a.code, b.code, c.code)};
}

Text operator-(const Text& x) { return fill("(-{})", x); }
Text operator+(const Text& x, const Text& y) { return fill("({} + {})", x, y); }
Text operator-(const Text& x, const Text& y) { return fill("({} - {})", x, y); }
Text operator*(const Text& x, const Text& y) { return fill("({} * {})", x, y); }
Text operator/(const Text& x, const Text& y) { return fill("QUOTIENT({}, {})", x, y); }

// In PoCL 3.1, one huge angle in a vector spoils the sines of the small ones, so they go apart.
Text circular(const Text& function, const Text& x) {
  const Text small = fill("(fabs({}) < 0x1p15f)", x);
  return fill("({2} ? {0}({2} ? {1} : 0.0f) : {0}({1}))", function, x, small);
}

struct TextMath {
  using Value = Text;
  static Text number(float value) { return fill("(Real)({})", {float_literal(value)}); }
  static Text abs(const Text& x) { return fill("fabs({})", x); }
  static Text sqrt(const Text& x) { return fill("sqrt({})", x); }
  static Text exp(const Text& x) { return fill("exp({})", x); }
  static Text quick_exp(const Text& x) { return fill("QUICK_EXP({})", x); }
  static Text expm1(const Text& x) { return fill("expm1({})", x); }
  static Text log(const Text& x) { return fill("log({})", x); }
  static Text log1p(const Text& x) { return fill("log1p({})", x); }
  static Text erf(const Text& x) { return fill("erf({})", x); }
  static Text tanh(const Text& x) { return fill("tanh({})", x); }
  static Text gelu(const Text& x) {
    return number(0.5F) * x * (number(1) + erf(x * number(0.70710678F)));
  }
  static Text times_sigmoid(const Text& factor, const Text& x) {
    return factor / (number(1) + quick_exp(-x));
  }
  static Text floor(const Text& x) { return fill("floor({})", x); }
  static Text round(const Text& x) { return fill("rint({})", x); }
  static Text sin(const Text& x) { return circular({"sin"}, x); }
  static Text cos(const Text& x) { return circular({"cos"}, x); }
  static Text asin(const Text& x) { return fill("asin({})", x); }
  static Text acos(const Text& x) { return fill("acos({})", x); }
  static Text atan(const Text& x) { return fill("atan({})", x); }
  static Text pow(const Text& x, const Text& y) { return fill("pow({}, {})", x, y); }
  static Text fmod(const Text& x, const Text& y) { return fill("fmod({}, {})", x, y); }
  static Text at_least(const Text& x, const Text& low) { return fill("AT_LEAST({}, {})", x, low); }
  static Text at_most(const Text& x, const Text& top) { return fill("AT_MOST({}, {})", x, top); }
  static Text minimum(const Text& x, const Text& y) {
    return fill("(isnan({1}) ? {1} : AT_MOST({0}, {1}))", x, y);
  }
  static Text maximum(const Text& x, const Text& y) {
    return fill("(isnan({1}) ? {1} : AT_LEAST({0}, {1}))", x, y);
  }
  static Text if_negative(const Text& x, const Text& then, const Text& otherwise) {
    return fill("({} < 0.0f ? {} : {})", x, then, otherwise);
  }
};

template <int... ops>
constexpr auto formulas(std::integer_sequence<int, ops...>) {
  return std::array{&formula<static_cast<ElementOp>(ops), TextMath>...};
}

Text step_text(const Elementwise::Step& step) {
  static constexpr auto kFormulas = formulas(EveryElementOp{});
  return kFormulas.at(static_cast<std::size_t>(step.op))(
      {message("v{}", step.x)}, {message("v{}", step.y)}, TextMath::number(step.alpha),
      TextMath::number(step.beta));
}

}  // namespace

std::string formula_source(const Elementwise& chain, std::string_view name, std::string_view type) {
  std::string source = message("{}{} {}(", kDefaults, type, name);
  int value = 0;
  for (; value < chain.inputs; ++value) {
    source += message("{}{} v{}", value > 0 ? ", " : "", type, value);
  }
  source += message(") {{\n  typedef {} Real;\n", type);
  for (const Elementwise::Step& step : chain.steps) {
    source += message("  const Real v{} = {};\n", value++, step_text(step).code);
  }
  return source + message("  return v{};\n}}\n", value - 1);
}

}  // namespace weft::opencl
