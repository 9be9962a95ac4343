// Element-wise arithmetic. Each function takes a float type in any layout and keeps that type; NaN
// in gives NaN out. Those that say so take integers too, which wrap. Two operands must have one
// type and broadcast as in NumPy, but a plain `float` goes with any float type, and with an integer
// type that holds it. Anything else throws `Error`. Neighbouring float functions fuse into one
// pass.
#pragma once

#include <weft/nodes/typed.hpp>
#include <weft/operators/elementwise.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// max(x, 0), element by element.
Value relu(const Value& x);

/// min(max(x, low), high), of floats or integers. For integers the bounds are converted as by
/// `cast`. Throws unless `low` <= `high`.
Value clamp(const Value& x, float low, float high);

/// min(max(x, low), high), of floats or integers that broadcast. Either bound may be left out.
Value clamp(const Value& x, const Value& low, const Value& high);

/// x, or `slope` x below zero.
Value leaky_relu(const Value& x, float slope = 0.01F);

/// x, or `slope` x below zero. The two broadcast, so slopes per channel have shape [C, 1, 1].
Value prelu(const Value& x, const Value& slope);

/// x, or `alpha` (exp(x) - 1) below zero.
Value elu(const Value& x, float alpha = 1);

/// 1 / (1 + exp(-x)), element by element.
Value sigmoid(const Value& x);

/// The hyperbolic tangent of each element.
Value tanh(const Value& x);

/// x sigmoid(x), also called swish.
Value silu(const Value& x);

/// x (1 + erf(x / sqrt 2)) / 2: the exact form, not the one with tanh.
Value gelu(const Value& x);

/// clamp(`slope` x + `offset`, 0, 1). The defaults are PyTorch's; ONNX's slope is 0.2.
Value hard_sigmoid(const Value& x, float slope = 1.0F / 6, float offset = 0.5F);

/// x clamp(x / 6 + 1 / 2, 0, 1), element by element.
Value hard_swish(const Value& x);

/// log(1 + exp(x)), without overflow.
Value softplus(const Value& x);

/// The magnitude of each float or integer.
Value abs(const Value& x);

/// The square root of each element; NaN below zero.
Value sqrt(const Value& x);

/// e to the power of each element.
Value exp(const Value& x);

/// The natural logarithm of each element; minus infinity at zero and NaN below it.
Value log(const Value& x);

/// The error function of each element.
Value erf(const Value& x);

/// Each element rounded down.
Value floor(const Value& x);

/// Each element rounded up.
Value ceil(const Value& x);

/// Each element rounded to the nearest integer, ties to even.
Value round(const Value& x);

/// -1, 0 or 1 for each float or integer.
Value sign(const Value& x);

/// The sine of each element, in radians.
Value sin(const Value& x);

/// The cosine of each element, in radians.
Value cos(const Value& x);

/// The tangent of each element, in radians.
Value tan(const Value& x);

/// The inverse sine of each element; NaN outside [-1, 1].
Value asin(const Value& x);

/// The inverse cosine of each element; NaN outside [-1, 1].
Value acos(const Value& x);

/// The inverse tangent of each element.
Value atan(const Value& x);

/// The hyperbolic sine of each element.
Value sinh(const Value& x);

/// The hyperbolic cosine of each element.
Value cosh(const Value& x);

/// The inverse hyperbolic sine of each element.
Value asinh(const Value& x);

/// The inverse hyperbolic cosine of each element; NaN below 1.
Value acosh(const Value& x);

/// The inverse hyperbolic tangent of each element; NaN outside [-1, 1].
Value atanh(const Value& x);

/// x to the y: for floats as in C; for integers a negative y gives 0 unless x is 1 or -1.
Value pow(const Value& x, const Value& y);

/// The remainder of x / y with the sign of x, of floats or integers; for integers 0 if y is 0.
Value fmod(const Value& x, const Value& y);

/// The smaller of each pair of floats or integers; NaN if either is.
Value minimum(const Value& x, const Value& y);

/// The larger of each pair of floats or integers; NaN if either is.
Value maximum(const Value& x, const Value& y);

/// The negative of each float or integer. Operator type "neg", or "sub" for integers.
Value operator-(const Value& x);

/// The sums of floats or integers. Operator type "add".
Value operator+(const Value& x, const Value& y);

/// The differences of floats or integers. Operator type "sub".
Value operator-(const Value& x, const Value& y);

/// The products of floats or integers. Operator type "mul".
Value operator*(const Value& x, const Value& y);

/// The quotients: of floats as in IEEE 754; of integers truncated, and 0 where y is 0. Operator
/// type "div".
Value operator/(const Value& x, const Value& y);

/// A whole chain as one node, which rounds to the inputs' type only at its end.
/// @param inputs as many as the chain takes, in one float type, with shapes that broadcast.
/// @throws Error if they do not fit, or a step reads a value that does not exist yet.
Value elementwise(const Elementwise& chain, const std::vector<Value>& inputs);

}  // namespace weft
#pragma GCC visibility pop
