// Element-wise functions. Each takes a float type in any layout and keeps that type; NaN in gives
// NaN out. Two operands must have one type and broadcast as in NumPy, but a plain `float` goes with
// any float type. Anything else throws `Error`. Neighbouring functions fuse into one pass.
#pragma once

#include <weft/operators/elementwise.hpp>
#include <weft/value.hpp>

namespace weft {

/// max(x, 0), element by element.
Value relu(const Value& x);

/// min(max(x, low), high), element by element. Throws unless `low` <= `high`.
Value clamp(const Value& x, float low, float high);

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

/// The magnitude of each element.
Value abs(const Value& x);

/// The square root of each element; NaN below zero.
Value sqrt(const Value& x);

/// e to the power of each element.
Value exp(const Value& x);

/// The natural logarithm of each element; minus infinity at zero and NaN below it.
Value log(const Value& x);

/// The error function of each element.
Value erf(const Value& x);

/// The smaller of each pair; NaN if either is. Throws unless types agree and shapes broadcast.
Value minimum(const Value& x, const Value& y);

/// The larger of each pair; NaN if either is. Throws unless types agree and shapes broadcast.
Value maximum(const Value& x, const Value& y);

/// The negative of each element. Operator type "neg".
Value operator-(const Value& x);

/// The sums. Operator type "add". Throws unless types agree and shapes broadcast.
Value operator+(const Value& x, const Value& y);

/// The differences. Operator type "sub". Throws unless types agree and shapes broadcast.
Value operator-(const Value& x, const Value& y);

/// The products. Operator type "mul". Throws unless types agree and shapes broadcast.
Value operator*(const Value& x, const Value& y);

/// The quotients, as in IEEE 754. Operator type "div". Throws unless types agree and shapes
/// broadcast.
Value operator/(const Value& x, const Value& y);

/// A whole chain as one node, which rounds to the inputs' type only at its end.
/// @param inputs as many as the chain takes, in one float type, with shapes that broadcast.
/// @throws Error if they do not fit, or a step reads a value that does not exist yet.
Value elementwise(const Elementwise& chain, const std::vector<Value>& inputs);

}  // namespace weft
