#include <algorithm>
#include <cmath>
#include <utility>

#include <weft/tensor_info.hpp>

#include "compute/addressable.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

// Leaves room to add offsets and alignment to any size without overflow.
constexpr std::int64_t kMaxTensorBytes = std::int64_t{1} << (kHas32BitAddresses ? 30 : 56);

Dims ascending_axes(int rank) {
  Dims axes;
  for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

Strides dense_strides(const Shape& shape, const Dims& order) {
  Strides strides = Dims::filled(shape.rank(), 0);
  std::int64_t stride = 1;
  for (int position = order.rank() - 1; position >= 0; --position) {
    strides[order[position]] = stride;
    stride *= std::max<std::int64_t>(shape[order[position]], 1);
  }
  return strides;
}

void check_size(DataType type, const Shape& shape) {
  auto bytes = static_cast<std::int64_t>(size_of(type));
  for (const std::int64_t extent : shape) {
    require(extent >= 0, "shape {} has a negative extent", shape);
    require(extent <= kMaxTensorBytes / bytes, "shape {} is too large to address", shape);
    bytes *= std::max<std::int64_t>(extent, 1);
  }
}

}  // namespace

Quantization::Quantization(float scale, std::int32_t zero_point)
    : Quantization(std::vector{scale}, std::vector{zero_point}, 0) {}

Quantization::Quantization(std::vector<float> scales, std::vector<std::int32_t> zero_points,
                           int axis) {
  require(!scales.empty() && scales.size() == zero_points.size(),
          "quantisation has {} scales and {} zero points; expected equally many, at least one",
          scales.size(), zero_points.size());
  for (const float scale : scales) {
    require(std::isfinite(scale) && scale > 0,
            "quantisation scale is {}; expected a positive, finite number", scale);
  }
  if (scales.size() == 1) axis = 0;
  table_ = std::make_shared<const Table>(Table{std::move(scales), std::move(zero_points), axis});
}

bool Quantization::operator==(const Quantization& other) const {
  if (!table_ || !other.table_) return table_ == other.table_;
  return table_->scales == other.table_->scales &&
         table_->zero_points == other.table_->zero_points && axis() == other.axis();
}

TensorInfo::TensorInfo(DataType type, const Shape& shape, Quantization quantization)
    : type(type), shape(shape), quantization(std::move(quantization)) {
  check_size(type, shape);
  strides = dense_strides(shape, ascending_axes(shape.rank()));
  const Quantization& codes = this->quantization;
  require(!codes || !is_float(type), "a quantised tensor has type {}; expected integers", type);
  if (codes.channels() > 1) {
    const int axis = codes.axis();
    require(axis >= 0 && axis < rank() && std::cmp_equal(shape[axis], codes.channels()),
            "{} scales along axis {} do not fit shape {}", codes.channels(), axis, shape);
  }
}

TensorInfo TensorInfo::row_major() const { return in_order(ascending_axes(rank())); }

TensorInfo TensorInfo::channels_last() const {
  Dims order = ascending_axes(rank());
  for (int position = 1; position + 1 < rank(); ++position) {
    std::swap(order[position], order[position + 1]);
  }
  return in_order(order);
}

TensorInfo TensorInfo::in_order(const Dims& order) const {
  require(std::ranges::is_permutation(order, ascending_axes(rank())),
          "axis order {} does not list each axis of {} once", order, shape);
  return with_strides(dense_strides(shape, order));
}

TensorInfo TensorInfo::with_strides(const Strides& other) const {
  require(other.rank() == rank(), "strides {} do not fit shape {}", other, shape);
  TensorInfo result = *this;
  result.strides = other;
  return result;
}

Dims TensorInfo::axis_order() const {
  // Among equal strides the longer axis is the outer one, so an axis of extent 1 keeps its place.
  const auto key = [&](std::int64_t axis) {
    return std::pair(std::abs(strides[axis]), shape[axis] > 1);
  };
  Dims order = ascending_axes(rank());
  for (int next = 1; next < rank(); ++next) {
    for (int at = next; at > 0 && key(order[at]) > key(order[at - 1]); --at) {
      std::swap(order[at], order[at - 1]);
    }
  }
  return order;
}

bool TensorInfo::is_dense() const { return same_layout(in_order(axis_order())); }

bool TensorInfo::same_layout(const TensorInfo& other) const {
  if (shape != other.shape) return false;
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != other.strides[axis]) return count() == 0;
  }
  return true;
}

std::string to_string(const TensorInfo& info) {
  return to_string(info.type) + to_string(info.shape);
}

}  // namespace weft
