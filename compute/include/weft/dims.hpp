#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#pragma GCC visibility push(default)
namespace weft {

/// The most axes that a tensor can have.
inline constexpr int kMaxRank = 8;

/// One integer per axis, outermost first. It never allocates; more than `kMaxRank` values throw.
class Dims {
 public:
  /// No axes: the shape of a scalar.
  Dims() = default;
  /// The listed values.
  Dims(std::initializer_list<std::int64_t> values) : Dims(std::span(values)) {}
  /// A copy of `values`.
  explicit Dims(std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) push_back(value);
  }
  /// `rank` copies of `value`.
  static Dims filled(int rank, std::int64_t value);

  /// The number of axes.
  int rank() const { return rank_; }
  /// Whether there are no axes.
  bool empty() const { return rank_ == 0; }
  /// The value at `axis`, which counts from the end if negative. Unchecked.
  std::int64_t& operator[](std::int64_t axis) { return values_[axis < 0 ? axis + rank_ : axis]; }
  /// The value at `axis`, which counts from the end if negative. Unchecked.
  std::int64_t operator[](std::int64_t axis) const {
    return values_[axis < 0 ? axis + rank_ : axis];
  }
  /// The outermost value.
  const std::int64_t* begin() const { return values_; }
  /// Past the innermost value.
  const std::int64_t* end() const { return values_ + rank_; }
  /// Adds an innermost axis.
  void push_back(std::int64_t value);
  /// The axes from `first` up to, but not including, `last`.
  Dims slice(int first, int last) const { return Dims(std::span(values_ + first, values_ + last)); }
  /// All values multiplied: the number of elements of a shape.
  std::int64_t product() const {
    std::int64_t result = 1;
    for (const std::int64_t value : *this) result *= value;
    return result;
  }
  /// Whether ranks and values agree.
  bool operator==(const Dims&) const = default;

 private:
  std::int64_t values_[kMaxRank] = {};  // Zero past the rank.
  int rank_ = 0;
};

/// The extent of each axis.
using Shape = Dims;

/// The distance between neighbours along each axis, in elements. Zero and negative are legal.
using Strides = Dims;

/// The values as "[1, 3, 224, 224]".
std::string to_string(const Dims& dims);

}  // namespace weft
#pragma GCC visibility pop
