#include "compute/shape_rules.hpp"

#include <algorithm>

#include "compute/message.hpp"

namespace weft {
namespace {

std::string range_text(std::size_t least, std::size_t most) {
  return least == most ? message("{}", least) : message("{} to {}", least, most);
}

}  // namespace

void require_input_count(Operands inputs, std::size_t least, std::size_t most) {
  if (inputs.size() >= least && inputs.size() <= most) return;
  fail("got {} inputs; expected {}", inputs.size(), range_text(least, most));
}

void require_rank(const TensorInfo& tensor, std::string_view role, int least, int most) {
  if (tensor.rank() >= least && tensor.rank() <= most) return;
  fail("{} has shape {}; expected {} axes", role, tensor.shape, range_text(least, most));
}

void require_shape(const TensorInfo& tensor, std::string_view role, const Shape& expected) {
  require(tensor.shape == expected, "{} has shape {}; expected {}", role, tensor.shape, expected);
}

void require_type(const TensorInfo& tensor, std::string_view role,
                  std::initializer_list<DataType> allowed) {
  if (std::ranges::find(allowed, tensor.type) != allowed.end()) return;
  std::string names;
  for (const DataType type : allowed) names += (names.empty() ? "" : " or ") + to_string(type);
  fail("{} has type {}; expected {}", role, tensor.type, names);
}

void require_float(const TensorInfo& tensor, std::string_view role) {
  require(is_float(tensor.type), "{} has type {}; expected a float type", role, tensor.type);
}

void require_one_scale(const Quantization& quantization, std::string_view role) {
  require(quantization.channels() <= 1, "{} has {} scales; expected one", role,
          quantization.channels());
}

int resolve_axis(std::int64_t axis, int rank) {
  require(axis >= -rank && axis < rank, "axis is {}; a tensor of rank {} has axes {} to {}", axis,
          rank, -rank, rank - 1);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims resolve_distinct_axes(const Dims& axes, std::string_view name, int rank) {
  Dims resolved;
  for (const std::int64_t listed : axes) {
    const int axis = resolve_axis(listed, rank);
    require(std::ranges::count(resolved, axis) == 0, "{} {} lists axis {} twice; expected it once",
            name, axes, axis);
    resolved.push_back(axis);
  }
  return resolved;
}

Dims joined(Dims front, const Dims& back) {
  for (const std::int64_t value : back) front.push_back(value);
  return front;
}

Dims spliced(const Dims& dims, int axis, int removed, const Dims& added) {
  return joined(joined(dims.slice(0, axis), added), dims.slice(axis + removed, dims.rank()));
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.rank() >= b.rank() ? a : b;
  for (int axis = -std::min(a.rank(), b.rank()); axis < 0; ++axis) {
    require(a[axis] == b[axis] || a[axis] == 1 || b[axis] == 1,
            "shapes {} and {} do not broadcast: {} meets {}", a, b, a[axis], b[axis]);
    result[axis] = a[axis] == 1 ? b[axis] : a[axis];
  }
  return result;
}

Strides broadcast_strides(const TensorInfo& tensor, const Shape& shape) {
  Strides strides = Dims::filled(shape.rank(), 0);
  for (int axis = -tensor.rank(); axis < 0; ++axis) {
    if (tensor.shape[axis] != 1) strides[axis] = tensor.strides[axis];
  }
  return strides;
}

}  // namespace weft
