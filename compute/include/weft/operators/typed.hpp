#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// An element-wise function that changes the type, or that float32 could not compute exactly.
/// From `ADD` on they take two integers of one type, and wrap.
enum class TypedOp : std::uint8_t {
  CAST,         ///< x as another type. Floats truncate and saturate, NaN gives 0; integers wrap.
  QUANTIZE,     ///< round(x / y) + z in float32, ties to even, saturated; NaN gives z.
  DEQUANTIZE,   ///< (x - z) y in float32, where x holds codes.
  WHERE,        ///< y where the BOOL x is true, else z.
  EQUAL,        ///< x == y, of any one type, as BOOL.
  LESS,         ///< x < y, likewise.
  LESS_EQUAL,   ///< x <= y, likewise.
  ADD,          ///< x + y
  SUB,          ///< x - y
  MUL,          ///< x y
  DIV,          ///< x / y, truncated; 0 if y is 0.
  FMOD,         ///< The remainder with the sign of x; 0 if y is 0.
  MOD,          ///< The remainder with the sign of y; 0 if y is 0.
  POW,          ///< x to the y. A negative y gives 0 unless x is 1 or -1.
  MINIMUM,      ///< The smaller.
  MAXIMUM,      ///< The larger.
  SHIFT_LEFT,   ///< x times 2 to the y. A negative y shifts every bit out.
  SHIFT_RIGHT,  ///< x over 2 to the y, rounded down. A negative y shifts every bit out.
  AND,          ///< The bits of both; the first of those that take BOOL too.
  OR,           ///< The bits of either.
  XOR,          ///< The bits of only one.
};

/// One such function, over inputs x, y and z in any layout that broadcast as in NumPy. Conversions
/// read a quantised x as its codes and `WHERE` keeps one common scale; all else refuses scales.
struct TypedElementwise {
  TypedOp op = TypedOp::CAST;      ///< The function.
  DataType type = DataType::F32;   ///< The output's type, for the three conversions.
  Quantization quantization = {};  ///< What the output of `QUANTIZE` is labelled with.
};

}  // namespace weft
#pragma GCC visibility pop
