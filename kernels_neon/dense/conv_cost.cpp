// Costs are per group, and count the time of one vector multiply-add. The constants were fitted on
// an AMD Zen 4 with AVX-512.
#include "kernels_neon/dense/conv_cost.hpp"

#include <cmath>

#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/phases.hpp"
#include "kernels_neon/dense/winograd_edges.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// Per vector of weights. In a network they come from memory in every run.
constexpr double kFromMemory = 11;
constexpr double kFromSharedCache = 4;
constexpr double kPacking = 10;
// Per vector at each position of a tile.
constexpr double kInputTransform = 8;
constexpr double kOutputTransform = 10;
// Per float at each position of a strided tile.
constexpr double kRegrouping = 1;

// Of the plain product's cost. A dilated tile's pixels lie far apart, and on a Zen 3 an estimate of
// 0.83 turned out to be 1.1.
constexpr double kLargestDilatedShare = 0.75;
// The phases of a stride save so few products that, on a Zen 3, skipping zeros is level with 0.8.
constexpr double kLargestStridedShare = 0.8;

// Of a product in float32, on the Zen cores that `spare_adders` stands for; measured on a Zen 5.
constexpr double kBfloat16Share = 0.45;

// Rounding error grows with the span and the channels. For a span of 8 it is 7e-6 of the largest
// result at 64 channels and 2e-5 at 512, which a deep network would add up to too much.
bool accurate_enough(const WinogradForm& form, const ConvGeometry& conv) {
  return form.span < 8 || Phases(conv).channels() <= 256;
}

// Fetching is hidden behind arithmetic, but not wholly.
double overlapped(double a, double b) { return std::max(a, b) + 0.3 * std::min(a, b); }

double vectors(std::int64_t floats, const Device& device) {
  return static_cast<double>(ceil_div(floats, kernels<GemmKernels>(device.isa).lanes));
}

// Of multiplying `rows` by `weights` vectors, which are read once for each of `blocks`.
double product_cost(double rows, double weights, double blocks, const ConvGeometry& conv,
                    const Device& device) {
  const double bytes =
      weights * static_cast<double>(kernels<GemmKernels>(device.isa).lanes * sizeof(float));
  const double again = bytes > static_cast<double>(device.l3_bytes) / 2   ? kFromMemory
                       : bytes > static_cast<double>(device.l2_bytes) / 2 ? kFromSharedCache
                                                                          : 0;
  const double packing = conv.constant_weights ? 0 : kPacking;
  return weights * (overlapped(rows, kFromMemory + (blocks - 1) * again) + packing);
}

// About the share of a widely dilated filter's lines that meet more than padding, and are computed.
double live_share(const Window& window) {
  if (window.dilation[kLines] == 1) return 1;
  const double padding =
      static_cast<double>(window.before[kLines]) / static_cast<double>(window.input[kLines] + 1);
  return 1 - 2 * std::min(padding, 1.0) / 3;
}

double gemm_cost(const ConvGeometry& conv, bool in_bfloat16, const Device& device) {
  const double weights = live_share(conv.window) *
                         static_cast<double>(conv.taps() * conv.channels) *
                         vectors(conv.filters, device);
  const auto pixels = static_cast<double>(conv.output_pixels());
  if (in_bfloat16 && device.spare_adders)
    return kBfloat16Share * product_cost(pixels, weights, 1, conv, device);
  // The largest shares already allow for skipped zeros, which gain as much as woven pairs.
  const double share = weaves_rows(device) ? 1 : gemm_time_share(conv, device);
  return product_cost(pixels * share, weights, 1, conv, device);
}

double winograd_time_share(const RowBlocks& blocks, const ConvGeometry& conv,
                           const Device& device) {
  const Phases phases(conv);
  const std::int64_t depth = phases.channels();
  if (!conv.constant_weights || depth > paired_pass_limit(device) || phases.views() > 1) return 1;
  // On a Zen 3, woven tiles fetch the weights too slowly for fewer rows.
  if (weaves_rows(device) && blocks.largest() < 40) return 1;
  return paired_time_share({blocks.largest(), depth, conv.filters}, device);
}

double winograd_cost(const WinogradForm& form, const RowBlocks& blocks, double time_share,
                     const ConvGeometry& conv, const Device& device) {
  const Phases phases(conv);
  const auto depth = static_cast<double>(phases.channels());
  const auto tiles = static_cast<double>(blocks[blocks.count() - 1].end);
  const auto positions = static_cast<double>(form.span * form.span);
  const double weights =
      static_cast<double>(phases.live_steps(form.span)) * vectors(conv.filters, device);
  const double transforms = (phases.is_copied() ? kRegrouping * depth : 0) +
                            kInputTransform * vectors(phases.channels(), device) +
                            kOutputTransform * vectors(conv.filters, device);
  return product_cost(tiles * WinogradEdges(form, conv).live_share() * time_share, weights,
                      static_cast<double>(blocks.count()), conv, device) +
         tiles * positions * transforms;
}

}  // namespace

double gemm_time_share(const ConvGeometry& conv, const Device& device) {
  if (!conv.constant_weights) return 1;
  const std::int64_t segments =
      conv.taps() / conv.window.size[kPixels] * (conv.channels < 8 ? conv.channels : 1);
  return paired_time_share(
      {conv.output_pixels(), conv.taps() * conv.channels, conv.filters, segments}, device);
}

std::optional<WinogradPlan> choose_winograd(const ConvGeometry& conv, bool forced, bool in_bfloat16,
                                            const Device& device) {
  std::optional<WinogradPlan> best;
  const double share = conv.window.dilation[kPixels] > 1 ? kLargestDilatedShare
                       : Phases(conv).views() > 1        ? kLargestStridedShare
                                                         : 1;
  double least = forced ? INFINITY : share * gemm_cost(conv, in_bfloat16, device);
  for (const WinogradForm& form : kernels<WinogradKernels>(device.isa).forms) {
    if (!winograd_applies(form, conv) || !accurate_enough(form, conv)) continue;
    const double time_share =
        winograd_time_share(winograd_blocks({form, true}, conv, device), conv, device);
    const RowBlocks blocks = winograd_blocks({form, time_share < 1}, conv, device);
    const double cost = winograd_cost(form, blocks, time_share, conv, device);
    if (cost < least) {
      least = cost;
      best = {form, time_share < 1};
    }
  }
  return best;
}

}  // namespace weft::cpu
