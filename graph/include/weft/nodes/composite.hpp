// Operators that are a few others in a row. They follow open dimensions like any node.
#pragma once

#include <vector>

#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Interleaves groups of channels, as ShuffleNet does: channel g n + i moves to i groups + g.
/// @param x [N, C, ...] of any type and layout.
/// @param groups how many groups of n channels there are.
/// @throws Error unless `groups` divides C.
Value channel_shuffle(const Value& x, std::int64_t groups);

/// Compute Library's reorg, which is `space_to_depth` in DCR order.
/// @param x [N, C, H, W] of any type and layout.
/// @param stride the side of a block.
/// @throws Error unless `stride` divides H and W.
Value reorg(const Value& x, std::int64_t stride);

/// Joins tensors along a new axis.
/// @param parts one or more of one shape and type, in any layouts.
/// @param axis where the new axis lies in the result.
/// @throws Error if the parts differ, or the axis is out of range.
Value stack(const std::vector<Value>& parts, std::int64_t axis = 0);

/// The inverse of `stack`, as views.
/// @param x any type and layout.
/// @param axis the axis to take apart; its extent must not change from run to run.
/// @throws Error if the axis is out of range.
std::vector<Value> unstack(const Value& x, std::int64_t axis = 0);

/// Reverses axes, as a view.
/// @param x any type and layout.
/// @param axes the axes to reverse.
/// @throws Error on an axis that is out of range or listed twice.
Value reverse(const Value& x, const Dims& axes);

/// (x - mean) / deviation per channel, as Compute Library normalises planar YUV.
/// @param x [N, C, H, W] in a float type and any layout.
/// @param mean [C] in the same type.
/// @param deviation [C] in the same type.
/// @throws Error if shapes or types disagree.
Value normalize_planar_yuv(const Value& x, const Value& mean, const Value& deviation);

}  // namespace weft
#pragma GCC visibility pop
