// Element-wise conversions, comparisons, logic and bit operations, in any layout. Operands
// broadcast as in NumPy. Two must have one type, but a plain `float` takes the other's: rounded
// for a float type, and only if it fits for an integer type. Anything else throws `Error`.
#pragma once

#include <weft/operators/typed.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Each element as `type`. Floats become integers by truncation, saturated, and NaN becomes 0;
/// integers wrap; whatever is not zero is true. A quantised `x` gives its codes.
Value cast(const Value& x, DataType type);

/// round(x / scale) + zero point, in float32 with ties to even, saturated; NaN gives the zero
/// point.
/// @param type I8, U8, I16, U16 or I32.
/// @param quantization per tensor or per axis; the result carries it.
/// @throws Error unless `x` has a float type, and as many indices along the axis as scales.
Value quantize(const Value& x, DataType type, const Quantization& quantization);

/// The same with a float `scale` and a `zero_point` that broadcast, and may arrive at run time.
/// The result has the zero point's type, and carries no `Quantization`.
Value quantize(const Value& x, const Value& scale, const Value& zero_point);

/// scale (code - zero point), by the `Quantization` of `x`; a plain integer stands for itself.
/// A constant of two axes or more stays stored as codes.
/// @throws Error unless `x` is I8, U8, I16, U16 or I32, and `type` is a float type.
Value dequantize(const Value& x, DataType type = DataType::F32);

/// The same with a float `scale` and a `zero_point` that broadcast, and may arrive at run time.
/// The result has the scale's type.
Value dequantize(const Value& x, const Value& scale, const Value& zero_point);

/// `a` where the BOOL `condition` is true, else `b`, bit for bit in any type.
Value where(const Value& condition, const Value& a, const Value& b);

/// x == y as BOOL, for any type; false for NaN.
Value equal(const Value& x, const Value& y);

/// x < y as BOOL, for any type; false for NaN.
Value less(const Value& x, const Value& y);

/// x <= y as BOOL, for any type; false for NaN.
Value less_equal(const Value& x, const Value& y);

/// `less(y, x)`.
Value greater(const Value& x, const Value& y);

/// `less_equal(y, x)`.
Value greater_equal(const Value& x, const Value& y);

/// Whether both of two BOOLs are true. Operator type "and".
Value logical_and(const Value& x, const Value& y);

/// Whether either of two BOOLs is true. Operator type "or".
Value logical_or(const Value& x, const Value& y);

/// Whether two BOOLs differ. Operator type "xor".
Value logical_xor(const Value& x, const Value& y);

/// Whether a BOOL is false. Operator type "xor".
Value logical_not(const Value& x);

/// The bits that both integers have. Operator type "and".
Value bitwise_and(const Value& x, const Value& y);

/// The bits that either integer has. Operator type "or".
Value bitwise_or(const Value& x, const Value& y);

/// The bits that only one of two integers has. Operator type "xor".
Value bitwise_xor(const Value& x, const Value& y);

/// Each bit of an integer, flipped. Operator type "xor".
Value bitwise_not(const Value& x);

/// The integer `x` shifted up. A count that is negative or past the type's width gives 0.
Value shift_left(const Value& x, const Value& count);

/// The integer `x` shifted down, keeping its sign. A count that is negative or past the type's
/// width gives 0, or -1 for a negative `x`.
Value shift_right(const Value& x, const Value& count);

/// The remainder of integers with the sign of y, as in Python; 0 where y is 0.
Value mod(const Value& x, const Value& y);

}  // namespace weft
#pragma GCC visibility pop
