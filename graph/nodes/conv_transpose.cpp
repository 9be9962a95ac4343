// A transposed convolution is a plain one that turns each position into a patch of the result, and
// an `overlap_add` of those patches. Each axis takes one of two forms:
//
//   by taps     The patch is the filter's window, and the convolution has a single tap. No product
//               is wasted, but overlapping patches pass through memory.
//   by phases   The patch is one stride long. Each of its places gets every stride-th tap of the
//               filter, mirrored, so the convolution does the summing and the patches only tile.
#include <algorithm>
#include <cmath>

#include <weft/layer.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/nodes/pool.hpp>

#include "compute/arithmetic.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/pool/overlap_add.hpp"
#include "compute/shape_rules.hpp"
#include "graph/graph_state.hpp"
#include "graph/nodes/precision.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

// The two steps. Tap j of the convolution, for place t of a patch, is the filter's tap
// t + (taps - 1 - j) stride - lead, or zero if the filter has none such.
struct Split {
  Window conv;     // Its output is the grid of patches.
  Window patches;  // Its input is the result.
  Dims lead;
};

Split by_taps(const Window& whole) {
  const Dims ones = Dims::filled(whole.rank(), 1);
  const Dims zeros = Dims::filled(whole.rank(), 0);
  return {{whole.output, whole.output, ones, ones, ones, zeros, zeros}, whole, zeros};
}

// Only with a stride or a dilation of 1.
Split with_phases(Split split, int axis) {
  auto& [conv, patches, leads] = split;
  const std::int64_t stride = patches.stride[axis];
  const std::int64_t taps = ceil_div(patches.size[axis], stride);
  const std::int64_t margin = (taps - 1) * patches.dilation[axis];
  // Zero taps in front, where there are some to spare, make the result start with a whole patch.
  const std::int64_t spare = taps * stride - patches.size[axis];
  const std::int64_t misfit = round_up(patches.before[axis], stride) - patches.before[axis];
  leads[axis] = misfit <= spare ? misfit : 0;
  const std::int64_t before = patches.before[axis] + leads[axis];
  const std::int64_t after = patches.after[axis] + spare - leads[axis];
  // Patches that would be cut off whole are not computed.
  const std::int64_t skipped_before = std::min(before / stride, margin);
  const std::int64_t skipped_after = std::clamp<std::int64_t>(after / stride, 0, margin);
  conv.size[axis] = taps;
  conv.dilation[axis] = patches.dilation[axis];
  conv.before[axis] = margin - skipped_before;
  conv.after[axis] = margin - skipped_after;
  conv.output[axis] += margin - skipped_before - skipped_after;
  patches.size[axis] = stride;
  patches.dilation[axis] = 1;
  patches.before[axis] = before - skipped_before * stride;
  patches.after[axis] = after - skipped_after * stride;
  return split;
}

// In multiply-adds, for one group.
double cost_of(const Split& split, std::int64_t channels, std::int64_t filters) {
  constexpr double kLanes = 16;            // A product computes whole vectors of filters.
  constexpr double kPerPatchElement = 32;  // A store and a load; an estimate for a Zen 4.
  auto columns = static_cast<double>(filters);
  auto depth = static_cast<double>(channels);
  double positions = 1;
  for (int axis = 0; axis < split.conv.rank(); ++axis) {
    if (split.conv.output[axis] <= 0) return HUGE_VAL;
    columns *= static_cast<double>(split.patches.size[axis]);
    depth *= static_cast<double>(split.conv.size[axis]);
    positions *= static_cast<double>(split.conv.output[axis]);
  }
  return positions * (std::ceil(columns / kLanes) * kLanes * depth + columns * kPerPatchElement);
}

Split cheapest_split(const Window& whole, std::int64_t channels, std::int64_t filters) {
  std::vector<Split> splits{by_taps(whole)};
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (whole.stride[axis] > 1 && whole.dilation[axis] > 1) continue;
    for (std::size_t i = 0, count = splits.size(); i < count; ++i) {
      splits.push_back(with_phases(splits[i], axis));
    }
  }
  return std::ranges::min(splits, {},
                          [&](const Split& split) { return cost_of(split, channels, filters); });
}

// [places, taps]: row-major indices into the filter's `window`. One past the end gathers zeros.
Tensor tap_indices(const Split& split, const Dims& window) {
  std::vector<std::int64_t> indices;
  for_each_index(split.patches.size, [&](const Dims& place) {
    for_each_index(split.conv.size, [&](const Dims& tap) {
      std::int64_t index = 0;
      bool exists = true;
      for (int axis = 0; axis < window.rank(); ++axis) {
        const std::int64_t mirrored = split.conv.size[axis] - 1 - tap[axis];
        const std::int64_t at =
            place[axis] + mirrored * split.patches.stride[axis] - split.lead[axis];
        exists = exists && at >= 0 && at < window[axis];
        index = index * window[axis] + at;
      }
      indices.push_back(exists ? index : window.product());
    });
  });
  return {{split.patches.size.product(), split.conv.size.product()}, indices};
}

// The convolution's filters, by place and then by channel of the result, as `overlap_add` reads
// them fastest. Groups must stay together, so with several it is the other way round.
Value patch_filters(const Value& weights, std::int64_t groups, const Split& split) {
  const Shape shape = weights.shape();
  const Dims window = shape.slice(2, shape.rank());
  const std::int64_t channels = shape[0] / groups;
  const Value flat = reshape(weights, {groups, channels, shape[1], window.product()});
  const Value taps = split.patches.size == window ? reshape(flat, joined(flat.shape(), {1}))
                                                  : gather(flat, tap_indices(split, window), 3);
  return reshape(transpose(taps, groups == 1 ? Dims{0, 3, 2, 1, 4} : Dims{0, 2, 3, 1, 4}),
                 joined({groups * shape[1] * taps.shape()[3], channels}, split.conv.size));
}

// The convolution's result as [N, places, M, grid...].
Value as_patches(const Value& sums, std::int64_t places, bool places_first) {
  const auto build = [=](const Values& in) -> Values {
    const Shape shape = in[0].shape();
    const Shape grid = shape.slice(2, shape.rank());
    if (places_first) return {reshape(in[0], joined({shape[0], places, shape[1] / places}, grid))};
    return {transpose(reshape(in[0], joined({shape[0], shape[1] / places, places}, grid)),
                      Dims{0, 2, 1, 3, 4, 5}.slice(0, shape.rank() + 1))};
  };
  return add_layer({build}, {sums}).front();
}

Value add_steps(const Value& x, const Value& weights, const Value& bias, std::int64_t groups,
                const Split& split) {
  const Window& patches = split.patches;
  const Value filters = patch_filters(weights, groups, split);
  const Conv first{.padding = joined(split.conv.before, split.conv.after),
                   .dilation = split.conv.dilation,
                   .groups = groups};
  const Dims zeros = Dims::filled(patches.rank(), 0);
  if (patches.size == patches.stride && patches.before == zeros && patches.after == zeros) {
    const std::int64_t places = patches.size.product();
    if (places == 1) return conv(x, filters, bias, first);
    // Squares that only tile are moved, straight into any layout.
    if (groups == 1 && patches.size == Dims::filled(2, patches.size[0]) &&
        patches.dilation == Dims{1, 1}) {
      return depth_to_space(conv(x, filters, bias ? tile(bias, {places}) : bias, first),
                            patches.size[0]);
    }
  }
  OverlapAdd second{patches.size, patches.stride, patches.before, patches.dilation};
  for (const std::int64_t after : patches.after) {
    second.padding.push_back(std::max<std::int64_t>(after, 0));
    second.output_padding.push_back(std::max<std::int64_t>(-after, 0));
  }
  const Value sums = conv(x, filters, {}, first);
  return overlap_add(as_patches(sums, patches.size.product(), groups == 1), bias, second);
}

void check_operands(const TensorInfo& x, const TensorInfo& weights, const Value& bias,
                    std::int64_t groups) {
  require_type(x, "conv_transpose: the input", {DataType::F32, DataType::F16, DataType::BF16});
  require_rank(x, "conv_transpose: the input", 3, 5);
  require_type(weights, "conv_transpose: the weights", {x.type});
  require_rank(weights, "conv_transpose: the weights", x.rank(), x.rank());
  require(weights.shape[0] == x.shape[1],
          "conv_transpose: the weights {} take {} channels, but the input {} has {}", weights.shape,
          weights.shape[0], x.shape, x.shape[1]);
  require(groups > 0 && groups <= std::max<std::int64_t>(x.shape[1], 1) && x.shape[1] % groups == 0,
          "conv_transpose: groups is {}; expected a divisor of the {} input channels", groups,
          x.shape[1]);
  if (!bias) return;
  require_type(bias.info(), "conv_transpose: the bias", {x.type});
  require_shape(bias.info(), "conv_transpose: the bias", {weights.shape[1] * groups});
}

}  // namespace

// Extents only decide which form is faster, so constant filters are prepared once for all plans.
Value conv_transpose(const Value& x, const Value& weights, const Value& bias,
                     const ConvTransposeOptions& options) {
  const auto build = [options](const Values& in) -> Values {
    const TensorInfo input = in[0].info();
    const TensorInfo filters = in[1].info();
    check_operands(input, filters, in[2], options.groups);
    const Window whole = patch_window({filters.shape.slice(2, filters.rank()), options.stride,
                                       options.padding, options.dilation, options.output_padding},
                                      input.shape.slice(2, input.rank()));
    const Split split = cheapest_split(whole, input.shape[1] / options.groups, filters.shape[1]);
    return {cast(add_steps(widened(in[0]), widened(in[1]), widened(in[2]), options.groups, split),
                 input.type)};
  };
  const bool reads_shapes = GraphState::of(weights) != nullptr;
  return add_layer({.build = build, .type = "conv_transpose", .reads_shapes = reads_shapes},
                   {x, weights, bias})
      .front();
}

}  // namespace weft
