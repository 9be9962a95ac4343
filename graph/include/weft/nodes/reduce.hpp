#pragma once

#include <weft/operators/reduce.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// How a reduction shapes and quantises its result.
struct ReduceOptions {
  bool keep_dims = false;  ///< Whether the reduced axes stay, with extent 1.
  /// For an 8-bit sum, mean, product or sum of squares; by default the input's.
  Quantization output_quantization = {};
};

/// How `argmin` and `argmax` shape and store their result.
struct IndexOptions {
  bool keep_dims = false;               ///< Whether the reduced axes stay, with extent 1.
  DataType index_type = DataType::I64;  ///< I64 or I32.
};

/// The sum over any set of axes; 0 if they are empty. Floats are summed pairwise in float32, I32
/// wraps, and 8-bit results round to even and saturate.
/// @param x F32, F16, I32, U8 or I8, in any layout. The last two may be quantised per tensor.
/// @param axes each at most once, negative ones from the end; none means all.
/// @param options whether to keep those axes, and the result's quantisation.
/// @return `x`'s type, and its shape without `axes`.
/// @throws Error on an axis that is out of range or repeated, or on per-channel quantisation.
Value reduce_sum(const Value& x, const Dims& axes = {}, const ReduceOptions& options = {});

/// The mean; parameters, types and errors are those of `reduce_sum`. An I32 mean is exact, then
/// truncated towards zero. The mean of nothing is NaN in a float type, and else 0.
Value reduce_mean(const Value& x, const Dims& axes = {}, const ReduceOptions& options = {});

/// The product, which is 1 of nothing; parameters, types and errors are those of `reduce_sum`.
Value reduce_product(const Value& x, const Dims& axes = {}, const ReduceOptions& options = {});

/// The sum of the squares; parameters, types and errors are those of `reduce_sum`.
Value reduce_sum_squares(const Value& x, const Dims& axes = {}, const ReduceOptions& options = {});

/// The least element, or NaN if there is one; of nothing, the type's highest value. Parameters,
/// types and errors are those of `reduce_sum`, but the result must keep `x`'s quantisation.
Value reduce_min(const Value& x, const Dims& axes = {}, const ReduceOptions& options = {});

/// The greatest element, or NaN if there is one; of nothing, the type's lowest value. Parameters,
/// types and errors are those of `reduce_min`.
Value reduce_max(const Value& x, const Dims& axes = {}, const ReduceOptions& options = {});

/// The index of the first NaN, or else of the first of the greatest elements.
/// @param x F32, F16, I32, U8 or I8, in any layout. The last two may be quantised per tensor.
/// @param axes as for `reduce_sum`. Over several, the index counts row-major through them.
/// @param options whether to keep those axes, and the index's type.
/// @return `x`'s shape without `axes`.
/// @throws Error as `reduce_sum` does, and if `axes` hold no elements, or too many for the type.
Value argmax(const Value& x, const Dims& axes = {}, const IndexOptions& options = {});

/// The index of the first NaN, or else of the first of the least elements; parameters, types and
/// errors are those of `argmax`.
Value argmin(const Value& x, const Dims& axes = {}, const IndexOptions& options = {});

}  // namespace weft
#pragma GCC visibility pop
