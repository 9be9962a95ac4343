#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <weft/data_type.hpp>
#include <weft/dims.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The meaning of integer codes: real = scale x (code - zero point). Copies never allocate.
class Quantization {
 public:
  /// Not quantised: a code stands for itself.
  Quantization() = default;
  /// One scale and zero point for the whole tensor. Throws unless the scale is positive and finite.
  Quantization(float scale, std::int32_t zero_point);
  /// One scale and zero point per index along `axis`.
  Quantization(std::vector<float> scales, std::vector<std::int32_t> zero_points, int axis);

  /// Whether the tensor is quantised.
  explicit operator bool() const { return table_ != nullptr; }
  /// The number of scales: 0 if not quantised, 1 if per tensor.
  std::size_t channels() const { return table_ ? table_->scales.size() : 0; }
  /// The axis along which the scales vary.
  int axis() const { return table_ ? table_->axis : 0; }
  /// The scale of `channel`; 1 if not quantised.
  float scale(std::size_t channel = 0) const { return table_ ? table_->scales[channel] : 1; }
  /// The zero point of `channel`; 0 if not quantised.
  std::int32_t zero_point(std::size_t channel = 0) const {
    return table_ ? table_->zero_points[channel] : 0;
  }
  /// Whether equal codes mean equal reals.
  bool operator==(const Quantization& other) const;

 private:
  struct Table {
    std::vector<float> scales;
    std::vector<std::int32_t> zero_points;
    int axis;
  };
  std::shared_ptr<const Table> table_;
};

/// Everything about a tensor but its data. Shapes are logical: NHWC is [N, C, H, W] with other
/// strides.
struct TensorInfo {
  DataType type = DataType::F32;  ///< How each element is stored.
  Shape shape;                    ///< The extent of each axis; zero is legal.
  Strides strides;                ///< Where each element lies, relative to the first.
  Quantization quantization;      ///< What integer codes mean.

  /// A float32 scalar.
  TensorInfo() = default;
  /// A dense row-major tensor. Throws on a negative extent or a size that overflows.
  TensorInfo(DataType type, const Shape& shape, Quantization quantization = {});

  /// The number of axes.
  int rank() const { return shape.rank(); }
  /// The number of elements.
  std::int64_t count() const { return shape.product(); }
  /// The size of the elements, without any gaps between them.
  std::size_t bytes() const { return static_cast<std::size_t>(count()) * size_of(type); }

  /// The same tensor, dense, with its last axis innermost.
  TensorInfo row_major() const;
  /// The same tensor, dense, with axis 1 innermost: NHWC for [N, C, H, W].
  TensorInfo channels_last() const;
  /// The same tensor, dense, with its axes nested as `order` lists them, outermost first.
  TensorInfo in_order(const Dims& order) const;
  /// The same tensor with other strides. Throws unless there is one per axis.
  TensorInfo with_strides(const Strides& other) const;

  /// The axes as they are nested in memory, outermost first.
  Dims axis_order() const;
  /// Whether the elements fill one block from the first element on, in any axis order.
  bool is_dense() const;
  /// Whether both have one shape and put each element at the same offset.
  bool same_layout(const TensorInfo& other) const;
  /// Whether every member is equal.
  bool operator==(const TensorInfo&) const = default;
};

/// Type and shape, as "f32[1, 3, 224, 224]".
std::string to_string(const TensorInfo& info);

}  // namespace weft
#pragma GCC visibility pop
