// Each element-wise function, written once for all targets.
//
// A target supplies `Math`. Its `Value` is a vector of floats or a piece of source text, with the
// arithmetic operators; its static members are the primitives:
//
//   number(float), abs, sqrt, exp, log, erf, tanh, floor, round, sin, cos, pow, fmod
//   asin, acos, atan, gelu
//   times_sigmoid(factor, x)    factor / (1 + quick_exp(-x))
//   quick_exp                   may flush to zero below -87 and overflow above 88
//   expm1, log1p                needed only up to 88, and for finite numbers above -1
//   at_least, at_most           a NaN in the first argument stays
//   minimum, maximum            a NaN in either stays
//   if_negative(x, then, else)
#pragma once

#include <utility>

#include <weft/operators/elementwise.hpp>

namespace weft {

inline constexpr int kElementOpCount = static_cast<int>(ElementOp::PRELU) + 1;

// Expands a template over every function.
using EveryElementOp = std::make_integer_sequence<int, kElementOpCount>;

// The functions that follow from the primitives by an identity.
template <ElementOp op, class M, class Value>
[[gnu::always_inline]] inline Value by_identity(const Value& x) {
  using enum ElementOp;
  const Value half = M::number(0.5F);
  const Value one = M::number(1);
  const Value two = M::number(2);
  const Value size = M::abs(x);

  if constexpr (op == TAN) return M::sin(x) / M::cos(x);
  if constexpr (op == SINH) return M::tanh(x) * by_identity<COSH, M>(x);
  if constexpr (op == COSH) {
    const Value root = M::quick_exp(half * size);  // exp |x| itself would overflow too early.
    return half * root * root + half / (root * root);
  }
  if constexpr (op == ASINH || op == ACOSH) {
    // Far from zero, where squares would overflow, both are log 2 |x|.
    const Value near = op == ASINH ? size + x * x / (one + M::sqrt(one + x * x))
                                   : x - one + M::sqrt(x - one) * M::sqrt(x + one);
    const Value along = op == ASINH ? size : x;
    const Value result = M::if_negative(M::number(1e9F) - along,
                                        M::log(size) + M::number(0.69314718F), M::log1p(near));
    return M::if_negative(x, -result, result);
  }
  if constexpr (op == ATANH) {
    // At 1 and beyond, the logarithm of 1 - |x| gives the infinity or the NaN.
    const Value result =
        M::if_negative(size - one, half * M::log1p(two * size / (one - size)), -M::log(one - size));
    return M::if_negative(x, -result, result);
  }
}

template <ElementOp op, class Math, class Value = typename Math::Value>
[[gnu::always_inline]] inline Value formula(const Value& x, const Value& y, const Value& alpha,
                                            const Value& beta) {
  using enum ElementOp;
  using M = Math;
  const Value zero = M::number(0);
  const Value half = M::number(0.5F);
  const Value one = M::number(1);

  if constexpr (op == CONSTANT) return alpha;
  if constexpr (op == ABS) return M::abs(x);
  if constexpr (op == NEG) return -x;
  if constexpr (op == SQRT) return M::sqrt(x);
  if constexpr (op == EXP) return M::exp(x);
  if constexpr (op == LOG) return M::log(x);
  if constexpr (op == ERF) return M::erf(x);
  if constexpr (op == RELU) return M::at_least(x, zero);
  if constexpr (op == CLAMP) return M::at_most(M::at_least(x, alpha), beta);
  if constexpr (op == LEAKY_RELU) return M::if_negative(x, alpha * x, x);
  if constexpr (op == ELU) return M::if_negative(x, alpha * M::expm1(x), x);
  if constexpr (op == SIGMOID) return M::times_sigmoid(one, x);
  if constexpr (op == TANH) return M::tanh(x);
  if constexpr (op == SILU) return M::times_sigmoid(x, x);
  if constexpr (op == GELU) return M::gelu(x);
  if constexpr (op == HARD_SIGMOID) return formula<CLAMP, M>(alpha * x + beta, y, zero, one);
  if constexpr (op == HARD_SWISH) {
    return x * formula<HARD_SIGMOID, M>(x, y, M::number(1.0F / 6), half);
  }
  if constexpr (op == SOFTPLUS) return M::at_least(x, zero) + M::log1p(M::quick_exp(-M::abs(x)));
  if constexpr (op == FLOOR) return M::floor(x);
  if constexpr (op == CEIL) return -M::floor(-x);
  if constexpr (op == ROUND) return M::round(x);
  if constexpr (op == SIGN) return M::if_negative(x, -one, M::if_negative(-x, one, x));
  if constexpr (op == SIN) return M::sin(x);
  if constexpr (op == COS) return M::cos(x);
  if constexpr (op == ASIN) return M::asin(x);
  if constexpr (op == ACOS) return M::acos(x);
  if constexpr (op == ATAN) return M::atan(x);
  if constexpr (op == TAN || (op >= SINH && op <= ATANH)) return by_identity<op, M>(x);
  if constexpr (op == ADD) return x + y;
  if constexpr (op == SUB) return x - y;
  if constexpr (op == MUL) return x * y;
  if constexpr (op == DIV) return x / y;
  if constexpr (op == MINIMUM) return M::minimum(x, y);
  if constexpr (op == MAXIMUM) return M::maximum(x, y);
  if constexpr (op == POW) return M::pow(x, y);
  if constexpr (op == FMOD) return M::fmod(x, y);
  if constexpr (op == PRELU) return formula<LEAKY_RELU, M>(x, y, y, beta);
}

}  // namespace weft
