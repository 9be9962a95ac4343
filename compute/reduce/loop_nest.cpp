#include "compute/reduce/loop_nest.hpp"

#include "compute/reduce/reduce.hpp"

namespace weft::reduce {
namespace {

// The output's stride along each axis of the input.
Strides output_strides(const Reduce& reduce, const Signature& signature) {
  const int rank = signature.inputs[0].rank();
  const auto reduced = reduced_axes(reduce, rank);
  Strides strides;
  int output_axis = 0;
  for (int axis = 0; axis < rank; ++axis) {
    strides.push_back(reduced[axis] ? 0 : signature.outputs[0].strides[output_axis]);
    if (!reduced[axis] || reduce.keep_dims) ++output_axis;
  }
  return strides;
}

// An axis that only repeats the same elements goes outside the others.
Dims innermost_first(const TensorInfo& tensor) {
  const Dims order = tensor.axis_order();
  Dims axes;
  for (const bool repeats : {false, true}) {
    for (int position = order.rank() - 1; position >= 0; --position) {
      if ((tensor.strides[order[position]] == 0) == repeats) axes.push_back(order[position]);
    }
  }
  return axes;
}

}  // namespace

void Loops::enclose(const Loop& loop) {
  if (loop.extent == 1) return;
  if (!loops_.empty()) {
    Loop& inner = loops_.back();
    if (loop.input == inner.input * inner.extent && loop.output == inner.output * inner.extent) {
      inner.extent *= loop.extent;
      return;
    }
  }
  loops_.push_back(loop);
}

Loop Loops::take_innermost() {
  const Loop loop = innermost();
  if (!loops_.empty()) loops_.erase(loops_.begin());
  return loop;
}

std::int64_t Loops::iterations() const {
  std::int64_t count = 1;
  for (const Loop& loop : loops_) count *= loop.extent;
  return count;
}

LoopNest make_loop_nest(const Reduce& reduce, const Signature& signature) {
  const TensorInfo& input = signature.inputs[0];
  const auto reduced = reduced_axes(reduce, input.rank());
  const Strides output = output_strides(reduce, signature);
  const auto loop_of = [&](std::int64_t axis) {
    return Loop{input.shape[axis], input.count() > 0 ? input.strides[axis] : 0, output[axis]};
  };

  LoopNest nest;
  const Dims in_memory = innermost_first(input);
  for (const std::int64_t axis : in_memory) {
    if (!reduced[axis]) nest.kept.enclose(loop_of(axis));
  }
  for (const std::int64_t axis :
       gives_index(reduce.kind) ? innermost_first(input.row_major()) : in_memory) {
    if (reduced[axis]) nest.others.enclose(loop_of(axis));
  }
  nest.run = nest.others.take_innermost();
  return nest;
}

}  // namespace weft::reduce
