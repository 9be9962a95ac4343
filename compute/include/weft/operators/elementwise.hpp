#pragma once

#include <vector>

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// A function of one element `x`, or of two, `x` and `y`, with parameters `alpha` and `beta`.
enum class ElementOp : std::uint8_t {
  CONSTANT,      ///< alpha; takes no operand.
  ABS,           ///< |x|
  NEG,           ///< -x
  SQRT,          ///< The square root of x.
  EXP,           ///< e to the x.
  LOG,           ///< The natural logarithm of x.
  ERF,           ///< The error function.
  RELU,          ///< max(x, 0)
  CLAMP,         ///< min(max(x, alpha), beta)
  LEAKY_RELU,    ///< x, or alpha x below zero.
  ELU,           ///< x, or alpha (exp(x) - 1) below zero.
  SIGMOID,       ///< 1 / (1 + exp(-x))
  TANH,          ///< The hyperbolic tangent.
  SILU,          ///< x sigmoid(x)
  GELU,          ///< x (1 + erf(x / sqrt 2)) / 2
  HARD_SIGMOID,  ///< clamp(alpha x + beta, 0, 1)
  HARD_SWISH,    ///< x clamp(x / 6 + 1 / 2, 0, 1)
  SOFTPLUS,      ///< log(1 + exp(x))
  FLOOR,         ///< The nearest integer that is not above x.
  CEIL,          ///< The nearest integer that is not below x.
  ROUND,         ///< The nearest integer; ties go to the even one.
  SIGN,          ///< -1, 0 or 1.
  SIN,           ///< The sine of x radians.
  COS,           ///< The cosine.
  TAN,           ///< The tangent.
  ASIN,          ///< The inverse sine.
  ACOS,          ///< The inverse cosine.
  ATAN,          ///< The inverse tangent.
  SINH,          ///< The hyperbolic sine.
  COSH,          ///< The hyperbolic cosine.
  ASINH,         ///< The inverse hyperbolic sine.
  ACOSH,         ///< The inverse hyperbolic cosine.
  ATANH,         ///< The inverse hyperbolic tangent.
  ADD,           ///< x + y; the first of the functions of two elements.
  SUB,           ///< x - y
  MUL,           ///< x y
  DIV,           ///< x / y
  MINIMUM,       ///< The smaller; NaN if either is.
  MAXIMUM,       ///< The larger; NaN if either is.
  POW,           ///< x to the y, as in C.
  FMOD,          ///< The remainder of x / y, with the sign of x.
  PRELU,         ///< x, or y x below zero.
};

/// How many elements the function takes.
constexpr int arity(ElementOp op) {
  if (op == ElementOp::CONSTANT) return 0;
  return op < ElementOp::ADD ? 1 : 2;
}

/// A chain of element-wise functions over inputs that broadcast as in NumPy. Values are numbered:
/// first the inputs, then each step's result. The output is the last value. NaN in gives NaN out.
struct Elementwise {
  /// One function, applied to earlier values.
  struct Step {
    ElementOp op;     ///< The function.
    int x = 0;        ///< The number of its first operand.
    int y = 0;        ///< The number of its second operand, if it has one.
    float alpha = 0;  ///< Its first parameter, if it has one.
    float beta = 0;   ///< Its second parameter, if it has one.
  };

  int inputs = 1;                ///< How many tensors it takes.
  std::vector<Step> steps = {};  ///< In order; none is the identity.

  /// A single function.
  static Elementwise of(ElementOp op, float alpha = 0, float beta = 0) {
    return {arity(op), {{op, 0, 1, alpha, beta}}};
  }
};

/// What a convolution or a matrix product does to each result before it stores it.
struct Epilogue {
  bool residual = false;        ///< First adds the node's last input, which has the output's shape.
  Elementwise activation = {};  ///< Then applies this chain of one input.
};

}  // namespace weft
#pragma GCC visibility pop
