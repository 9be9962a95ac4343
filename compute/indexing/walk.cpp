#include "compute/indexing/walk.hpp"

#include "compute/copy/codes.hpp"
#include "compute/shape_rules.hpp"

namespace weft::indexing {
namespace {

std::int64_t element_bytes(const TensorInfo& tensor) {
  return static_cast<std::int64_t>(size_of(tensor.type));
}

std::int64_t byte_stride(const TensorInfo& tensor, std::int64_t axis) {
  return tensor.strides[axis] * element_bytes(tensor);
}

constexpr std::int64_t kNone = -1;

// How an operator's axes relate.
struct Axes {
  Dims of_data;     // For each axis of the list, the data's axis that moves with it, or kNone.
  Dims of_indices;  // The same for the indices.
  Dims indexed;     // The data's axes that a tuple selects from.

  // The list's next `count` axes move with as many of the others', from these on.
  Axes& then(std::int64_t count, std::int64_t data, std::int64_t indices) {
    for (std::int64_t i = 0; i < count; ++i) {
      of_data.push_back(data == kNone ? kNone : data + i);
      of_indices.push_back(indices == kNone ? kNone : indices + i);
    }
    return *this;
  }
};

Axes axes_of(const Gather& gather, const Signature& signature) {
  const int rank = signature.inputs[0].rank();
  const int axis = resolve_axis(gather.axis, rank);
  return Axes{{}, {}, {axis}}
      .then(axis, 0, kNone)
      .then(signature.inputs[1].rank(), kNone, 0)
      .then(rank - axis - 1, axis + 1, kNone);
}

Axes axes_of(const GatherElements& gather, const Signature& signature) {
  const int rank = signature.inputs[0].rank();
  const int axis = resolve_axis(gather.axis, rank);
  Axes axes = Axes{{}, {}, {axis}}.then(rank, 0, 0);
  axes.of_data[axis] = kNone;
  return axes;
}

Axes axes_of(const GatherNd& gather, const Signature& signature) {
  const Operand& indices = signature.inputs[1];
  const std::int64_t batch = gather.batch_axes;
  const std::int64_t rest = batch + indices.shape[-1];
  Axes axes;
  for (std::int64_t axis = batch; axis < rest; ++axis) axes.indexed.push_back(axis);
  return axes.then(batch, 0, 0)
      .then(indices.rank() - 1 - batch, kNone, batch)
      .then(signature.inputs[0].rank() - rest, rest, kNone);
}

// The loops along the list's `serial` axes become steps; the others nest as the list lies.
Walk walk_over(const Axes& axes, const TensorInfo& data, const TensorInfo& indices,
               const TensorInfo& list, const Dims& serial) {
  const auto loop_along = [&](std::int64_t axis) {
    const auto stride = [](const TensorInfo& tensor, std::int64_t own) {
      return own == kNone ? 0 : byte_stride(tensor, own);
    };
    return Loop{list.shape[axis],
                {stride(data, axes.of_data[axis]), stride(indices, axes.of_indices[axis]),
                 byte_stride(list, axis)}};
  };
  Walk walk{.tuple_stride = axes.indexed.rank() > 1 ? byte_stride(indices, -1) : 0,
            .index_bytes = element_bytes(indices),
            .unit = element_bytes(data),
            .fill = repeated_code(data, 0)};
  for (const std::int64_t axis : axes.indexed) {
    walk.tuple[walk.tuple_size++] = {data.shape[axis], byte_stride(data, axis)};
  }
  const Dims order = list.axis_order();
  for (int i = list.rank() - 1; i >= 0; --i) {
    if (serial[i] != 0) walk.steps.enclose(loop_along(i));
    if (serial[order[i]] == 0) walk.lanes.enclose(loop_along(order[i]));
  }
  return walk;
}

Walk gather_walk(const Axes& axes, const Signature& signature) {
  const TensorInfo& list = signature.outputs[0];
  return walk_over(axes, signature.inputs[0], signature.inputs[1], list,
                   Dims::filled(list.rank(), 0));
}

// Two updates can meet only if they differ on axes along which nothing but the indices moves.
Walk scatter_walk(const Axes& axes, const Signature& signature) {
  Dims serial;
  for (const std::int64_t axis : axes.of_data) serial.push_back(axis == kNone);
  return walk_over(axes, signature.outputs[0], signature.inputs[1], signature.inputs[2], serial);
}

}  // namespace

std::int64_t Nest::count() const {
  std::int64_t count = 1;
  for (const Loop& loop : loops) count *= loop.extent;
  return count;
}

void Nest::enclose(const Loop& loop) {
  if (loop.extent == 1) return;
  Loop* inner = depth == 0 ? nullptr : &loops[depth - 1];
  if (inner != nullptr && loop.stride == Offsets{}.plus(inner->extent, inner->stride)) {
    inner->extent *= loop.extent;
  } else {
    loops[depth++] = loop;
  }
}

std::int64_t Walk::run_bytes() const {
  const Loop& inner = lanes.loops[0];
  return inner.extent > 0 && inner.stride == Offsets{unit, 0, unit} ? inner.extent * unit : unit;
}

Walk Walk::widened(std::int64_t bytes) const {
  if (bytes == unit) return *this;
  Walk wide = *this;
  wide.unit = bytes;
  wide.lanes = {};
  wide.lanes.enclose({run_bytes() / bytes, {bytes, 0, bytes}});
  for (int i = 1; i < lanes.depth; ++i) wide.lanes.enclose(lanes.loops[i]);
  return wide;
}

Walk plan_walk(const Gather& gather, const Signature& signature) {
  return gather_walk(axes_of(gather, signature), signature);
}

Walk plan_walk(const GatherElements& gather, const Signature& signature) {
  return gather_walk(axes_of(gather, signature), signature);
}

Walk plan_walk(const GatherNd& gather, const Signature& signature) {
  return gather_walk(axes_of(gather, signature), signature);
}

Walk plan_walk(const ScatterElements& scatter, const Signature& signature) {
  return scatter_walk(axes_of(GatherElements{scatter.axis}, signature), signature);
}

Walk plan_walk(const ScatterNd& /*scatter*/, const Signature& signature) {
  return scatter_walk(axes_of(GatherNd{}, signature), signature);
}

Walk plan_walk(const CumulativeSum& sum, const Signature& signature) {
  const Operand& x = signature.inputs[0];
  Dims serial = Dims::filled(x.rank(), 0);
  serial[sum.axis] = 1;
  Walk walk = walk_over(Axes{}.then(x.rank(), 0, kNone), x, {}, signature.outputs[0], serial);
  if (sum.reverse) {
    Loop& line = walk.steps.loops[0];
    walk.origin = Offsets{}.plus(line.extent - 1, line.stride);
    line.stride = Offsets{}.plus(-1, line.stride);
  }
  return walk;
}

}  // namespace weft::indexing
