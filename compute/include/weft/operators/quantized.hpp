// Operators from 8-bit codes to codes, bit-identical on every target. A graph gets them from float
// nodes that stand between `dequantize` and `quantize`.
//
// Every operand is I8 or U8 in any layout, with one scale and zero point unless it says otherwise;
// without a `Quantization` those are 1 and 0. A factor below is computed on the host in float64 and
// rounded to float32. All other arithmetic on reals is float32, with no contraction.
#pragma once

#include <optional>
#include <vector>

#include <weft/operators/conv.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// How a number of steps becomes a code: rounded with ties to even, plus the zero point, saturated
/// and clamped.
struct Codes {
  DataType type = DataType::I8;    ///< I8 or U8.
  Quantization quantization = {};  ///< Per tensor.
  std::int32_t low = INT32_MIN;    ///< The least code; the zero point makes it a ReLU.
  std::int32_t high = INT32_MAX;   ///< The greatest code.
};

/// x + y, x - y or x y, where the operands broadcast as in NumPy. With X and Y for the codes less
/// their zero points, the steps are X (sx / s) + Y (sy / s), the same with a minus, or
/// (X Y) (sx sy / s).
struct QuantizedArithmetic {
  ElementOp op = ElementOp::ADD;  ///< `ADD`, `SUB` or `MUL`.
  Codes result = {};              ///< The output's codes, of scale s.
};

/// Any function of one code, as a table.
struct Lookup {
  std::vector<std::uint8_t> table;  ///< The output's byte for each of the input's 256 bytes.
  DataType type = DataType::I8;     ///< The output's type: I8 or U8.
  Quantization quantization = {};   ///< What the output is labelled with.
};

/// What a quantised product does with each int32 sum of products of codes less their zero points,
/// once the bias is in it. Sums wrap.
struct Requantization {
  /// The steps are float(sum) (sx sw / s). Two more types are allowed, with nothing else set: I32
  /// gives the sum, and F32 gives float(sum) (sx sw).
  Codes result = {DataType::I32};
  /// Then adds the node's last input, which has the output's shape, as `QuantizedArithmetic` does.
  std::optional<Codes> residual = {};
  std::optional<Lookup> activation = {};  ///< Then looks each code up.
};

/// `Conv` of codes; the padding is x's zero point. Inputs: x, weights with one scale and zero point
/// or one per filter, an optional I32 bias [M] in steps of sx sw, and the residual if there is one.
struct QuantizedConv {
  Conv conv = {};                ///< The geometry; its own epilogue is empty.
  Requantization epilogue = {};  ///< From sums to the output.

  /// Two per multiply-add.
  double operations(const Signature& signature) const;
};

/// `MatMul` of codes. Inputs: a, b with one scale and zero point or one per column of the output,
/// an optional I32 bias [N] in steps of sa sb, and the residual if there is one.
struct QuantizedMatMul {
  bool transpose_b = false;      ///< b is [batch..., N, K].
  Requantization epilogue = {};  ///< From sums to the output.

  /// Two per multiply-add.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop
