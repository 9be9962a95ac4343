#include "compute/pool/overlap_add.hpp"

#include <utility>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// With the limit on a window's parameters, this keeps every position within 64 bits.
constexpr std::int64_t kMaxExtent = INT32_MAX;

Shape grid_of(const TensorInfo& patches) { return patches.shape.slice(3, patches.rank()); }

}  // namespace

Window patch_window(const OverlapAdd& op, const Shape& grid) {
  const int rank = grid.rank();
  // Any window fits an image this large, so only the parameters are checked and filled in.
  const Shape vast = Dims::filled(rank + 2, std::int64_t{1} << 61);
  Window window = resolve_window(vast, {op.window, op.stride, op.padding, op.dilation});
  const Dims extra = op.output_padding.empty() ? Dims::filled(rank, 0) : op.output_padding;
  require(extra.rank() == rank, "output_padding is {}; expected {} values", extra, rank);
  window.output = grid;
  for (int axis = 0; axis < rank; ++axis) {
    require(extra[axis] >= 0 && extra[axis] <= kMaxExtent,
            "output_padding is {}; expected values from 0 to {}", extra, kMaxExtent);
    require(grid[axis] > 0 && grid[axis] <= kMaxExtent,
            "the input has {} elements along spatial axis {}; expected 1 to {}", grid[axis], axis,
            kMaxExtent);
    window.after[axis] -= extra[axis];
    window.input[axis] =
        window.source(axis, grid[axis] - 1, window.size[axis] - 1) + 1 - window.after[axis];
    require(window.input[axis] > 0 && window.input[axis] <= kMaxExtent,
            "the result would have {} elements along spatial axis {}; expected 1 to {}",
            window.input[axis], axis, kMaxExtent);
  }
  return window;
}

Coverage coverage_of(const OverlapAdd& op, const TensorInfo& patches) {
  const Window window = patch_window(op, grid_of(patches)).with_rank(3);
  Coverage coverage{window.input, {0}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t tap_stride = window.size.slice(axis + 1, 3).product() * patches.strides[1];
    const std::int64_t patch_stride = patches.strides[axis - 3];
    const auto for_each_tap = [&](const auto& body) {
      for (std::int64_t tap = 0; tap < window.size[axis]; ++tap) {
        for (std::int64_t patch = 0; patch < window.output[axis]; ++patch) {
          const std::int64_t position = window.source(axis, patch, tap);
          if (position < 0 || position >= window.input[axis]) continue;
          body(position, patch * patch_stride + tap * tap_stride);
        }
      }
    };
    // A counting sort by position. `next` has each one's count, and then its next free entry.
    std::vector<std::int64_t> next(window.input[axis]);
    for_each_tap([&](std::int64_t position, std::int64_t /*offset*/) { ++next[position]; });
    for (std::int64_t& entry : next) {
      const std::int64_t start = coverage.starts.back();
      coverage.starts.push_back(start + std::exchange(entry, start));
    }
    coverage.offsets.resize(coverage.starts.back());
    for_each_tap([&](std::int64_t position, std::int64_t offset) {
      coverage.offsets[next[position]++] = offset;
    });
  }
  return coverage;
}

double OverlapAdd::operations(const Signature& signature) const {
  return static_cast<double>(signature.inputs[0].count());
}

template <>
Description describe(const OverlapAdd& op) {
  std::string parameters = message("window {}", op.window);
  if (!op.stride.empty()) parameters += message(", stride {}", op.stride);
  return {"overlap_add", parameters};
}

template <>
std::vector<TensorInfo> infer(const OverlapAdd& op, Operands inputs) {
  require_input_count(inputs, 1, 2);
  const Operand& patches = inputs[0];
  require_rank(patches, "the patches", 4, 6);
  for (const Operand& input : inputs) require_type(input, "an input", {DataType::F32});
  if (inputs.size() == 2) require_shape(inputs[1], "the bias", {patches.shape[2]});
  const Window window = patch_window(op, grid_of(patches));
  require(patches.shape[1] == TensorInfo(DataType::U8, window.size).count(),
          "the patches have {} taps; expected those of the window {}", patches.shape[1],
          window.size);
  return {{DataType::F32, joined({patches.shape[0], patches.shape[2]}, window.input)}};
}

template <>
void reference(const OverlapAdd& op, Views inputs, Views outputs) {
  const Window window = patch_window(op, grid_of(inputs[0].info));
  std::vector<double> sums;
  for_each_index(outputs[0].info.shape, [&](const Dims& index) {
    sums.push_back(inputs.size() == 2 ? real_at(inputs[1], {index[1]}) : 0);
  });
  for_each_index(inputs[0].info.shape, [&](const Dims& index) {
    std::int64_t at = index[0] * inputs[0].info.shape[2] + index[2];
    for (int axis = 0; axis < window.rank(); ++axis) {
      const std::int64_t tap =
          index[1] / window.size.slice(axis + 1, window.rank()).product() % window.size[axis];
      const std::int64_t position = window.source(axis, index[3 + axis], tap);
      if (position < 0 || position >= window.input[axis]) return;
      at = at * window.input[axis] + position;
    }
    sums[at] += real_at(inputs[0], index);
  });
  store_reals(sums, outputs[0]);
}

}  // namespace weft
