// Checks and shape arithmetic that several operators share. `role` names a tensor in errors.
#pragma once

#include <initializer_list>
#include <string_view>

#include <weft/operator.hpp>

namespace weft {

void require_input_count(Operands inputs, std::size_t least, std::size_t most);
void require_rank(const TensorInfo& tensor, std::string_view role, int least, int most);
void require_shape(const TensorInfo& tensor, std::string_view role, const Shape& expected);
void require_type(const TensorInfo& tensor, std::string_view role,
                  std::initializer_list<DataType> allowed);
void require_float(const TensorInfo& tensor, std::string_view role);
// No scale at all passes too.
void require_one_scale(const Quantization& quantization, std::string_view role);

// `axis` counted from the front; throws unless it lies in [-rank, rank).
int resolve_axis(std::int64_t axis, int rank);

// The same for the list `name`; also throws on an axis that is repeated.
Dims resolve_distinct_axes(const Dims& axes, std::string_view name, int rank);

// Both throw if the result has more than `kMaxRank` axes.
Dims joined(Dims front, const Dims& back);
// `dims` with `removed` axes from `axis` on replaced by `added`.
Dims spliced(const Dims& dims, int axis, int removed, const Dims& added);

// The shape that both broadcast to, as in NumPy; throws where there is none.
Shape broadcast_shapes(const Shape& a, const Shape& b);

// Strides that repeat `tensor` along new and unit axes of `shape`.
Strides broadcast_strides(const TensorInfo& tensor, const Shape& shape);

}  // namespace weft
