// Indexing that both formats ask for.
#pragma once

#include <cmath>

#include <weft/nodes/copy.hpp>

#include "compute/budget.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

// `x` at one index of an axis, without that axis: a view.
inline Value slice_at(const Value& x, int axis, std::int64_t index) {
  const Shape from = x.shape();
  const std::int64_t start = index < 0 ? index + from[axis] : index;
  require(start >= 0 && start < from[axis], "index {} is out of range for axis {} of {}", index,
          axis, from);
  const Shape shape = spliced(from, axis, 1, {});
  return reshape(slice(x, {.start = {start}, .stop = {start + 1}, .axes = {axis}}), shape);
}

// `count` elements, or none if that is negative. Each is computed in doubles.
inline Tensor progression(DataType type, double start, double delta, double count) {
  require(delta != 0 && count <= INT32_MAX, "steps of {} from {} to the limit are more than {}",
          delta, start, INT32_MAX);
  const TensorInfo info(type, {count > 0 ? static_cast<std::int64_t>(count) : 0});
  spend_work(kPlainStep * static_cast<double>(info.count()));
  Tensor range(info);
  for (std::int64_t i = 0; i < range.info.count(); ++i) {
    store_real(range, {i}, start + static_cast<double>(i) * delta);
  }
  return range;
}

// From `start` up to, but not including, `limit`.
inline Tensor range_of(DataType type, double start, double limit, double delta = 1) {
  constexpr double kExactIntegers = 0x1p52;
  for (const double value : {start, limit, delta}) {
    require(is_float(type) || std::abs(value) <= kExactIntegers,
            "a bound or the step is {}; expected a magnitude of at most 2^52", value);
  }
  return progression(type, start, delta, std::ceil((limit - start) / delta));
}

}  // namespace weft
