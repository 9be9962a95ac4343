#include <cmath>

#include <weft/operators/cumulative_sum.hpp>
#include <weft/operators/gather.hpp>
#include <weft/operators/scatter.hpp>

#include "compute/copy/gather.hpp"
#include "compute/integers.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

std::int64_t integer_at(const TensorView& view, const Dims& at) {
  return load_integer(address_of(view, at), view.info.type);
}

void set_integer(const TensorView& view, const Dims& at, std::uint64_t value) {
  store_wrapped(address_of(view, at), view.info.type, value);
}

// Gives `position` its next axis from the index at `at`. It may lie outside the data.
void push_index(Dims& position, Views inputs, const Dims& at) {
  const std::int64_t index = integer_at(inputs[1], at);
  position.push_back(index < 0 ? index + inputs[0].info.shape[position.rank()] : index);
}

Dims with_rest(const Dims& position, const Dims& at, int first) {
  return joined(position, at.slice(first, at.rank()));
}

// The position in the data that a gather's output reads at `at`.
Dims source(const Gather& op, Views inputs, const Dims& at) {
  const int axis = resolve_axis(op.axis, inputs[0].info.rank());
  const int rest = axis + inputs[1].info.rank();
  Dims position = at.slice(0, axis);
  push_index(position, inputs, at.slice(axis, rest));
  return with_rest(position, at, rest);
}

Dims source(const GatherElements& op, Views inputs, const Dims& at) {
  const int axis = resolve_axis(op.axis, at.rank());
  Dims position = at.slice(0, axis);
  push_index(position, inputs, at);
  return with_rest(position, at, axis + 1);
}

Dims source(const GatherNd& op, Views inputs, const Dims& at) {
  const int rest = inputs[1].info.rank() - 1;
  Dims position = at.slice(0, static_cast<int>(op.batch_axes));
  Dims in_tuple = at.slice(0, rest);
  for (in_tuple.push_back(0); in_tuple[-1] < inputs[1].info.shape[-1]; ++in_tuple[-1]) {
    push_index(position, inputs, in_tuple);
  }
  return with_rest(position, at, rest);
}

template <class Op>
void gather_by(const Op& op, Views inputs, const TensorView& output) {
  gather(inputs[0], output, [&](const Dims& at) { return source(op, inputs, at); });
}

// Meets the element of `target` at `to` with that of `values` at `from`.
void apply(Update update, const TensorView& target, const Dims& to, const TensorView& values,
           const Dims& from) {
  if (update == Update::REPLACE) {
    std::memcpy(address_of(target, to), address_of(values, from), size_of(target.info.type));
  } else if (is_float(target.info.type)) {
    const double a = real_at(target, to);
    const double b = real_at(values, from);
    const double results[] = {b, a + b, a * b, std::fmin(a, b), std::fmax(a, b)};
    store_real(target, to, std::isunordered(a, b) ? NAN : results[static_cast<int>(update)]);
  } else {
    const std::int64_t a = integer_at(target, to);
    const std::int64_t b = integer_at(values, from);
    const std::uint64_t x = a;
    const std::uint64_t y = b;
    const std::uint64_t results[] = {y, x + y, x * y, a < b ? x : y, a < b ? y : x};
    set_integer(target, to, results[static_cast<int>(update)]);
  }
}

template <class Op>
void scatter_by(const Op& inverse, Update update, Views inputs, const TensorView& output) {
  copy_elements(inputs[0], output);
  for_each_index(inputs[2].info.shape, [&](const Dims& at) {
    const Dims to = source(inverse, inputs, at);
    for (int axis = 0; axis < to.rank(); ++axis) {
      if (to[axis] < 0 || to[axis] >= output.info.shape[axis]) return;
    }
    apply(update, output, to, inputs[2], at);
  });
}

template <class Total, class Load, class Store>
void sum_lines(const CumulativeSum& sum, Views inputs, Views outputs, Load load, Store store) {
  if (inputs[0].info.count() == 0) return;
  Shape lines = inputs[0].info.shape;
  const std::int64_t length = lines[sum.axis];
  lines[sum.axis] = 1;
  for_each_index(lines, [&](Dims at) {
    Total total = 0;
    for (std::int64_t step = 0; step < length; ++step) {
      at[sum.axis] = sum.reverse ? length - 1 - step : step;
      const Total before = total;
      total += load(inputs[0], at);
      store(outputs[0], at, sum.exclusive ? before : total);
    }
  });
}

}  // namespace

template <>
void reference(const Gather& op, Views inputs, Views outputs) {
  gather_by(op, inputs, outputs[0]);
}

template <>
void reference(const GatherElements& op, Views inputs, Views outputs) {
  gather_by(op, inputs, outputs[0]);
}

template <>
void reference(const GatherNd& op, Views inputs, Views outputs) {
  gather_by(op, inputs, outputs[0]);
}

template <>
void reference(const ScatterElements& op, Views inputs, Views outputs) {
  scatter_by(GatherElements{op.axis}, op.update, inputs, outputs[0]);
}

template <>
void reference(const ScatterNd& op, Views inputs, Views outputs) {
  scatter_by(GatherNd{}, op.update, inputs, outputs[0]);
}

template <>
void reference(const CumulativeSum& sum, Views inputs, Views outputs) {
  if (is_float(inputs[0].info.type)) {
    sum_lines<double>(sum, inputs, outputs, real_at, store_real);
  } else {
    sum_lines<std::uint64_t>(sum, inputs, outputs, integer_at, set_integer);
  }
}

}  // namespace weft
