#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// What a reduction makes of its elements, and of none.
enum class Reduction : std::uint8_t {
  SUM,          ///< Their sum; 0 of none.
  MEAN,         ///< Their sum over their number. Of none: NaN in a float type, else 0.
  PRODUCT,      ///< Their product; 1 of none.
  SUM_SQUARES,  ///< The sum of their squares; 0 of none.
  MIN,          ///< The least. Of none: infinity, or the type's highest integer.
  MAX,          ///< The greatest. Of none: minus infinity, or the type's lowest integer.
  ARGMIN,       ///< The index of the first NaN, or else of the first least. None is an error.
  ARGMAX,       ///< The index of the first NaN, or else of the first greatest. None is an error.
};

/// Reduces any set of axes of one input, in any layout.
///
/// The kernels take F32, F16, I32, U8 and I8; the reference also takes the other floats and I64.
/// Floats keep NaN. I32 and I64 wrap, and their mean is truncated towards zero. The 8-bit types may
/// be quantised per tensor; their results round to nearest, ties to even, and saturate. An index
/// counts row-major through the reduced axes.
struct Reduce {
  Reduction kind = Reduction::SUM;      ///< What to compute.
  Dims axes = {};                       ///< Each at most once, negative from the end; none is all.
  bool keep_dims = false;               ///< Whether the reduced axes stay, with extent 1.
  DataType index_type = DataType::I64;  ///< The output of ARGMIN and ARGMAX: I64 or I32.
  /// For the 8-bit result of SUM, MEAN, PRODUCT or SUM_SQUARES; by default the input's.
  Quantization output_quantization = {};

  /// One per input element.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop
