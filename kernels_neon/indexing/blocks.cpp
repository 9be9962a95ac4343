#include "kernels_neon/indexing/blocks.hpp"

#include <cstring>
#include <type_traits>
#include <utility>

#include "compute/half.hpp"

namespace weft::cpu {
namespace {

using indexing::IndexedAxis;
using indexing::Offsets;
using indexing::Walk;
using Kernel = decltype(WalkJob::kernel);

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// The type in which elements stored as `T` are combined.
template <class T>
using Number = std::conditional_t<std::is_class_v<T>, float, T>;

// The same, but wrapping around instead of overflowing.
template <class T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<Number<T>>>::type;

template <class T>
Number<T> load_number(const std::byte* from) {
  if constexpr (std::is_class_v<T>) {
    return to_float(load<T>(from));
  } else {
    return load<T>(from);
  }
}

template <class T>
void store_number(std::byte* to, Number<T> value) {
  if constexpr (std::is_same_v<T, Half>) {
    store(to, to_half(value));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    store(to, to_bfloat16(value));
  } else {
    store(to, value);
  }
}

template <class Choose>
Kernel for_number_type(DataType type, const Choose& choose) {
  switch (type) {
    case DataType::F16: return choose(Half{});
    case DataType::BF16: return choose(BFloat16{});
    case DataType::F64: return choose(double{});
    case DataType::I32: return choose(std::int32_t{});
    case DataType::I64: return choose(std::int64_t{});
    default: return choose(float{});
  }
}

// An action says what happens to a unit of the list whose indices are in range, and to one whose
// are not. `kBytes` is the unit's size, or 0 for any.
template <int kBytes>
struct Read {
  std::int64_t unit;
  std::uint64_t fill;

  explicit Read(const WalkJob& job) : unit(job.walk.unit), fill(job.walk.fill) {}
  std::int64_t bytes() const { return kBytes != 0 ? kBytes : unit; }
  void hit(const std::byte* data, std::byte* list) const { std::memcpy(list, data, bytes()); }
  void miss(std::byte* list) const {
    for (std::int64_t i = 0; i < bytes(); ++i) list[i] = static_cast<std::byte>(fill >> i % 8 * 8);
  }
};

template <int kBytes>
struct Replace {
  std::int64_t unit;

  explicit Replace(const WalkJob& job) : unit(job.walk.unit) {}
  void hit(std::byte* data, const std::byte* list) const {
    std::memcpy(data, list, kBytes != 0 ? kBytes : unit);
  }
  void miss(std::byte* /*list*/) const {}
};

template <class T>
struct Merge {
  Update update;

  explicit Merge(const WalkJob& job) : update(job.update) {}
  Number<T> merged(Number<T> a, Number<T> b) const {
    if (update == Update::ADD) return static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b);
    if (update == Update::MULTIPLY)
      return static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b);
    const bool is_nan = std::is_floating_point_v<Number<T>> && __builtin_isnan(double(b));
    return is_nan || (update == Update::MIN ? b < a : b > a) ? b : a;
  }
  void hit(std::byte* data, const std::byte* list) const {
    store_number<T>(data, merged(load_number<T>(data), load_number<T>(list)));
  }
  void miss(std::byte* /*list*/) const {}
};

// Moves `offset` to `index` along `axis`; false if that is out of range.
inline bool follow(std::int64_t index, const IndexedAxis& axis, std::int64_t& offset) {
  const auto outside = [&] {
    return static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(axis.extent);
  };
  if (outside()) [[unlikely]] {
    if (index < 0) index += axis.extent;
    if (outside()) return false;
  }
  offset += index * axis.stride;
  return true;
}

// Visits dense units of a dense row for as long as their indices need no second look, a few at a
// time. Gives how many it did.
template <class Index, int kUnit, class Action>
std::int64_t visit_plainly(const Action& action, std::byte* row, std::uint64_t extent,
                           const std::byte* indices, std::byte* list, std::int64_t count) {
  constexpr int kTurn = 8;
  std::int64_t done = 0;
  for (; done + kTurn <= count; done += kTurn) {
#pragma GCC unroll 8
    for (std::int64_t i = done; i < done + kTurn; ++i) {
      const auto index = static_cast<std::uint64_t>(load<Index>(indices + i * sizeof(Index)));
      if (index >= extent) [[unlikely]]
        return i;
      action.hit(row + index * kUnit, list + i * kUnit);
    }
  }
  return done;
}

// Works on copies of what it needs, since a store through a byte pointer could change anything.
// If `kRowUnit` is not 0, the inner loop picks units of that size from a dense row, by dense
// indices.
template <class Index, class Action, bool kTuples, int kRowUnit = 0>
void visit(const WalkJob& job, const WalkBlock& given) {
  const Walk& walk = job.walk;
  const WalkBlock block = given;
  const Action action(job);
  IndexedAxis first = walk.tuple[0];
  const std::int64_t tuple_size = kTuples ? walk.tuple_size : 1;
  indexing::Loop inner{block.lanes, walk.lanes.loops[0].stride};
  indexing::Loop outer{block.steps, walk.steps.loops[0].stride};
  if (inner.extent == 1 || lanes_lie_apart(walk)) std::swap(inner, outer);
  if constexpr (kRowUnit != 0) {
    constexpr Offsets kDense{0, sizeof(Index), kRowUnit};
    if (inner.stride != kDense || first.stride != kRowUnit) {
      return visit<Index, Action, kTuples>(job, given);
    }
    inner.stride = kDense;  // Constants now.
    first.stride = kRowUnit;
  }
  for (std::int64_t row = 0; row < outer.extent; ++row) {
    std::byte* data = block.data + row * outer.stride.data;
    const std::byte* tuple = block.indices + row * outer.stride.indices;
    std::byte* list = block.list + row * outer.stride.list;
    std::int64_t left = inner.extent;
    if constexpr (kRowUnit != 0) {
      const std::int64_t done =
          visit_plainly<Index, kRowUnit>(action, data, first.extent, tuple, list, left);
      tuple += done * sizeof(Index);
      list += done * kRowUnit;
      left -= done;
    }
    for (; left > 0; --left) {
      std::int64_t offset = 0;
      bool found = follow(load<Index>(tuple), first, offset);
      for (std::int64_t i = 1; i < tuple_size && found; ++i) {
        found = follow(load<Index>(tuple + i * walk.tuple_stride), walk.tuple[i], offset);
      }
      if (found) [[likely]] {
        action.hit(data + offset, list);
      } else {
        action.miss(list);
      }
      data += inner.stride.data;
      tuple += inner.stride.indices;
      list += inner.stride.list;
    }
  }
}

template <class Action, int kRowUnit = 0>
Kernel visitor(const Walk& walk) {
  const auto with_index = [&]<class Index>(Index) -> Kernel {
    return walk.tuple_size > 1 ? visit<Index, Action, true> : visit<Index, Action, false, kRowUnit>;
  };
  return walk.index_bytes == 4 ? with_index(std::int32_t{}) : with_index(std::int64_t{});
}

// Moves whole runs, and the smallest ones without a call.
template <template <int> class Action>
WalkJob moving_job(const Walk& walk) {
  const Walk wide = walk.widened(walk.run_bytes());
  switch (wide.unit) {
    case 1: return {wide, visitor<Action<1>>(wide)};
    case 2: return {wide, visitor<Action<2>>(wide)};
    case 4: return {wide, visitor<Action<4>, 4>(wide)};
    case 8: return {wide, visitor<Action<8>>(wide)};
    default: return {wide, visitor<Action<0>>(wide)};
  }
}

// One step of as many adjacent lanes as fill whole vectors; gives their number. Every instruction
// set has vectors of 16 bytes, so this needs no dispatch.
template <class T>
std::int64_t add_vectors(T* totals, const std::byte* from, std::byte* to, std::int64_t lanes,
                         bool exclusive) {
  using Vector [[gnu::vector_size(16)]] = T;
  constexpr std::int64_t kWidth = sizeof(Vector) / sizeof(T);
  std::int64_t lane = 0;
  for (; lane + kWidth <= lanes; lane += kWidth) {
    Vector before;
    Vector after;
    std::memcpy(&before, totals + lane, sizeof before);
    std::memcpy(&after, from + lane * sizeof(T), sizeof after);
    after += before;
    std::memcpy(totals + lane, &after, sizeof after);
    store(to + lane * sizeof(T), exclusive ? before : after);
  }
  return lane;
}

template <class T>
void sum(const WalkJob& job, const WalkBlock& given) {
  const WalkBlock block = given;
  const Offsets lane_stride = job.walk.lanes.loops[0].stride;
  const Offsets step_stride = job.walk.steps.loops[0].stride;
  const bool exclusive = job.exclusive;
  const bool adjacent = std::is_arithmetic_v<T> && lane_stride == Offsets{sizeof(T), 0, sizeof(T)};
  Wrapping<T> totals[WalkBlock::kMaxLanes];
  for (std::int64_t lane = 0; lane < block.lanes; ++lane) totals[lane] = 0;
  for (std::int64_t step = 0; step < block.steps; ++step) {
    Offsets at = Offsets{}.plus(step, step_stride);
    std::int64_t lane = 0;
    if (adjacent) {
      lane =
          add_vectors(totals, block.data + at.data, block.list + at.list, block.lanes, exclusive);
      at = at.plus(lane, lane_stride);
    }
    for (; lane < block.lanes; ++lane, at = at.plus(1, lane_stride)) {
      const Wrapping<T> before = totals[lane];
      totals[lane] = before + load_number<T>(block.data + at.data);
      store_number<T>(block.list + at.list, exclusive ? before : totals[lane]);
    }
  }
}

}  // namespace

// A gather has no steps of its own. Short rows become them, so that a block holds several.
WalkJob gather_job(const Walk& walk) {
  WalkJob job = moving_job<Read>(walk);
  const indexing::Nest lanes = job.walk.lanes;
  if (lanes.depth > 1 && lanes.loops[0].extent <= WalkBlock::kMaxLanes) {
    job.walk.lanes = {};
    job.walk.steps.enclose(lanes.loops[0]);
    for (int i = 1; i < lanes.depth; ++i) job.walk.lanes.enclose(lanes.loops[i]);
  }
  return job;
}

WalkJob scatter_job(const Walk& walk, DataType type, Update update) {
  if (update == Update::REPLACE) return moving_job<Replace>(walk);
  return {walk, for_number_type(type, [&]<class T>(T) { return visitor<Merge<T>>(walk); }), update};
}

WalkJob sum_job(const Walk& walk, DataType type, bool exclusive) {
  return {.walk = walk,
          .kernel = for_number_type(type, []<class T>(T) -> Kernel { return sum<T>; }),
          .exclusive = exclusive};
}

}  // namespace weft::cpu
