#include <algorithm>

#include <weft/nodes/copy.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;

Value sliced(Op op) {
  const Dims start = op.dims(1);
  const Dims size = op.dims(2);
  const Shape shape = op.input(0).shape();
  require(start.rank() == size.rank() && size.rank() <= shape.rank(),
          "it has {} starts and {} sizes for {}", start.rank(), size.rank(), shape);
  Dims stop;
  for (int axis = 0; axis < size.rank(); ++axis) {
    require(start[axis] >= 0 && start[axis] <= shape[axis] && size[axis] >= -1 &&
                size[axis] <= shape[axis] - start[axis],
            "it has starts {} and sizes {}; expected a part of {}", start, size, shape);
    stop.push_back(size[axis] < 0 ? shape[axis] : start[axis] + size[axis]);
  }
  return slice(op.input(0), {start, stop});
}

// The subscripts of a strided slice, which are NumPy's, as one range for each axis of the input.
class Subscripts {
 public:
  explicit Subscripts(Op op)
      : op_(op), given_{op.dims(1), op.dims(2), op.dims(3)}, end_is_offset_(op.flag(5)) {
    op.ignore({kOpenStart, kOpenEnd, kEllipsis, kNewAxis, kSingleIndex});
    require(given_.stop.rank() == count() && given_.step.rank() == count(),
            "it has starts {}, ends {} and strides {}; expected as many of each", given_.start,
            given_.stop, given_.step);
    for (int at = 0; at < count(); ++at) add_subscript(at);
    take_whole_axes(0);
  }

  Value result() const {
    const Value y = slice(op_.input(0), ranges_);
    Shape shape;
    for (const std::int64_t axis : kept_) shape.push_back(axis < 0 ? 1 : y.shape()[axis]);
    return shape == y.shape() ? y : reshape(y, shape);
  }

 private:
  // Options that have a bit for each subscript.
  enum Mask { kOpenStart, kOpenEnd, kEllipsis, kNewAxis, kSingleIndex };

  int count() const { return given_.start.rank(); }
  bool is_set(Mask mask, int at) const { return (op_.number(mask) >> at & 1) != 0; }

  void add_subscript(int at) {
    const bool forwards = given_.step[at] > 0;
    const std::int64_t start = is_set(kOpenStart, at) ? (forwards ? 0 : -1) : given_.start[at];
    if (is_set(kEllipsis, at)) {
      int later_axes = 0;
      for (int later = at + 1; later < count(); ++later) later_axes += !is_set(kNewAxis, later);
      take_whole_axes(later_axes);
    } else if (is_set(kNewAxis, at)) {
      kept_.push_back(-1);
    } else if (is_set(kSingleIndex, at)) {
      add_range(start, start == -1 || start == INT64_MAX ? INT64_MAX : start + 1, 1);
    } else if (is_set(kOpenEnd, at)) {
      keep_range(start, forwards ? INT64_MAX : INT64_MIN, given_.step[at]);
    } else if (end_is_offset_) {
      const std::int64_t offset = std::clamp(given_.stop[at], INT64_MIN / 2, INT64_MAX / 2);
      keep_range(start, position_of(start, forwards) + offset, given_.step[at]);
    } else {
      keep_range(start, given_.stop[at], given_.step[at]);
    }
  }

  // Where a range begins on the next axis, counted from the front.
  std::int64_t position_of(std::int64_t start, bool forwards) const {
    const Shape shape = op_.input(0).shape();
    const std::int64_t extent = shape[resolve_axis(ranges_.start.rank(), shape.rank())];
    const std::int64_t least = forwards ? 0 : -1;
    return std::clamp(start < 0 ? start + extent : start, least, least + extent);
  }

  void take_whole_axes(int until_left) {
    const int end = op_.input(0).shape().rank() - until_left;
    while (ranges_.start.rank() < end) keep_range(0, INT64_MAX, 1);
  }

  void keep_range(std::int64_t start, std::int64_t stop, std::int64_t step) {
    kept_.push_back(ranges_.start.rank());
    add_range(start, stop, step);
  }

  void add_range(std::int64_t start, std::int64_t stop, std::int64_t step) {
    ranges_.start.push_back(start);
    ranges_.stop.push_back(stop);
    ranges_.step.push_back(step);
  }

  Op op_;
  Slice given_;
  bool end_is_offset_;
  Slice ranges_;
  Dims kept_;  // For each axis of the result, that of the input, or -1 for a new one.
};

}  // namespace

Translators slice_translators() {
  return {
      {"SLICE", single(sliced, Takes::ELEMENTS).reading({1, 2})},
      {"STRIDED_SLICE",
       single([](Op op) { return Subscripts(op).result(); }, Takes::ELEMENTS).reading({1, 2, 3})},
  };
}

}  // namespace weft::tflite
