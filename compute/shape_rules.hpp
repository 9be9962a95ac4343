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

// `axis` counted from the front; throws unless it lies in [-rank, rank).
int resolve_axis(std::int64_t axis, int rank);

// The shape that both broadcast to, as in NumPy; throws where there is none.
Shape broadcast_shapes(const Shape& a, const Shape& b);

// Strides that repeat `tensor` along new and unit axes of `shape`.
Strides broadcast_strides(const TensorInfo& tensor, const Shape& shape);

}  // namespace weft
