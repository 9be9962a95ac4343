// Gathers, scatters and cumulative sums as one kind of loop nest, for every target.
//
// A walk visits each element of the *list*: a gather's output, a scatter's updates, a sum's totals.
// With it goes an element of the *data*: a gather's or a sum's input, a scatter's output. That one
// lies where the loops say, plus what a tuple of indices adds.
//
// Offsets and strides are in bytes. walk.cl declares the same structs.
#pragma once

#include <weft/operators/cumulative_sum.hpp>
#include <weft/operators/gather.hpp>
#include <weft/operators/scatter.hpp>

namespace weft::indexing {

struct Offsets {
  std::int64_t data = 0;
  std::int64_t indices = 0;
  std::int64_t list = 0;

  Offsets plus(std::int64_t count, const Offsets& stride) const {
    return {data + count * stride.data, indices + count * stride.indices,
            list + count * stride.list};
  }
  bool operator==(const Offsets&) const = default;
};

struct Loop {
  std::int64_t extent = 1;
  Offsets stride = {};
};

// Innermost first. The loops past `depth` have one step.
struct Nest {
  Loop loops[kMaxRank] = {};
  std::int64_t depth = 0;

  std::int64_t count() const;
  // Adds an outermost loop, or lengthens the outermost one if `loop` continues it.
  void enclose(const Loop& loop);
};

// An axis of the data that an index selects from.
struct IndexedAxis {
  std::int64_t extent = 0;
  std::int64_t stride = 0;
};

struct Walk {
  Nest lanes = {};  // No two lanes write the same place, so they run in any order.
  Nest steps = {};  // What each lane does, in this order.
  Offsets origin = {};
  IndexedAxis tuple[kMaxRank] = {};
  std::int64_t tuple_size = 0;
  std::int64_t tuple_stride = 0;  // From one index of a tuple to the next.
  std::int64_t index_bytes = 0;
  std::int64_t unit = 0;   // The bytes that a visit handles: an element, unless widened.
  std::uint64_t fill = 0;  // What a gather gives out of range: one element's bits, repeated.

  // The bytes that neighbouring lanes move in one piece: a unit, unless both sides are dense.
  std::int64_t run_bytes() const;
  // The same walk in larger units, which must divide `run_bytes()`.
  Walk widened(std::int64_t bytes) const;
};

Walk plan_walk(const Gather& gather, const Signature& signature);
Walk plan_walk(const GatherElements& gather, const Signature& signature);
Walk plan_walk(const GatherNd& gather, const Signature& signature);
Walk plan_walk(const ScatterElements& scatter, const Signature& signature);
Walk plan_walk(const ScatterNd& scatter, const Signature& signature);
Walk plan_walk(const CumulativeSum& sum, const Signature& signature);

// The copy of the data with which a scatter starts.
inline Signature initial_copy(const Signature& scatter) {
  return {{scatter.inputs[0]}, scatter.outputs};
}

}  // namespace weft::indexing

// Specialises a target's `select`, in its namespace, to call its `select_gather` and so on.
#define WEFT_SELECT_WALK(Op, function, ...)                                         \
  template <>                                                                       \
  Selection select(const Op& op, Signature signature, const Device& device) {       \
    const indexing::Walk walk = indexing::plan_walk(op, signature);                 \
    return function(walk, std::move(signature), device __VA_OPT__(, ) __VA_ARGS__); \
  }

#define WEFT_SELECT_EACH_WALK()                                \
  WEFT_SELECT_WALK(Gather, select_gather)                      \
  WEFT_SELECT_WALK(GatherElements, select_gather)              \
  WEFT_SELECT_WALK(GatherNd, select_gather)                    \
  WEFT_SELECT_WALK(ScatterElements, select_scatter, op.update) \
  WEFT_SELECT_WALK(ScatterNd, select_scatter, op.update)       \
  WEFT_SELECT_WALK(CumulativeSum, select_sum, op.exclusive)
