#include "kernels_cl/dense/block_schedule.hpp"

#include <algorithm>
#include <cmath>

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/fragments.hpp"

namespace weft::opencl::dense {
namespace {

struct BlockTile {
  int octets, warps_down, warps_across, run, in_slices, out_panels;
  int resident;  // Groups that a compute unit holds at a time.

  MmaTile expansion() const {
    return {octets, 1, warps_down, warps_across, 1, 1, 2, 1, Feed::DIRECT};
  }
  int runs() const { return 4 * warps_down; }
};

// The first have large patches, for many pixels. The others have wide rounds, for few.
constexpr std::array kTiles = {BlockTile{5, 4, 1, 7, 1, 1, 3}, BlockTile{8, 4, 1, 4, 1, 1, 4},
                               BlockTile{7, 4, 1, 2, 1, 2, 4}, BlockTile{3, 4, 2, 4, 3, 3, 1},
                               BlockTile{4, 2, 2, 7, 4, 2, 2}, BlockTile{4, 2, 3, 2, 3, 1, 2},
                               BlockTile{6, 1, 6, 2, 3, 1, 2}, BlockTile{3, 1, 8, 2, 8, 1, 1}};

// `Memory` of mma_block.cl.
std::size_t local_bytes(const BlockTile& block, DataType type, const PatchWindow& window) {
  const MmaTile tile = block.expansion();
  const std::int64_t filtered = round_up(block.run, 2) * block.runs() * block.warps_across;
  const std::int64_t slices_of_rows = std::int64_t{block.in_slices} * tile.height() + filtered;
  return std::max<std::size_t>(
      64 * slices_of_rows + patch_bytes(tile, type) + table_bytes(tile, type, window),
      filtered * 9 * 16);
}

// Fitted to 460 timings on an H100 and an H200, of which half are within 7%. Loads from local
// memory and from the cache cost more than the arithmetic.
double estimate_cycles(const Problem& expansion, const PatchWindow& window, const BlockTile& block,
                       std::int64_t groups, int units) {
  const MmaTile tile = block.expansion();
  const Product& product = expansion.product;
  const double taps = window.geometry.size[0];
  const double span = (block.run - 1.0) * window.geometry.stride[0] + taps;
  const double slices = ceil_div(product.depth, slice_steps(expansion.type));
  const double held = slices + block.out_panels;
  const double round =
      5.8 * block.octets * slices + (0.54 * block.run * taps + 6 * span) * taps + 22 * held;
  const double stores = 1.0 * block.out_panels * block.run / block.warps_across;
  const double warp = 124 + ceil_div(product.columns, tile.width()) * round + 38 * stores;

  const std::int64_t in_turn = ceil_div(groups, units);
  const double busy = in_turn * warp * block.warps_down * block.warps_across;
  const double waiting = 790 + 6 * warp + 16 * held * ceil_div(product.columns, kPanelColumns);
  return 7000 + std::hypot(busy, ceil_div(in_turn, block.resident) * waiting);
}

}  // namespace

std::optional<BlockSchedule> block_schedule_for(const Problem& expansion, const PatchWindow& window,
                                                std::int64_t columns, const DeviceInfo& device) {
  std::optional<BlockSchedule> best;
  for (const BlockTile& block : kTiles) {
    const MmaTile tile = block.expansion();
    if (local_bytes(block, expansion.type, window) > device.local_bytes ||
        ceil_div(expansion.product.depth, slice_steps(expansion.type)) > block.in_slices ||
        !suits(tile, expansion, device)) {
      continue;
    }
    const std::int64_t for_each_patch =
        expansion.product.images() * ceil_div(ceil_div(columns, kPanelColumns), block.out_panels);
    for (const auto& [across, down] : cuts_of(window.geometry, tile.height())) {
      if (ceil_div(across.step, block.run) * down.step > block.runs()) continue;
      const std::int64_t groups = for_each_patch * across.patches * down.patches;
      // Of those that take the same time, the one with the fewest groups does the least work.
      const double cycles =
          estimate_cycles(expansion, window, block, groups, device.compute_units) +
          static_cast<double>(across.patches * down.patches);
      if (!best || cycles < best->cycles) {
        best = {{tile, block.run, across, down, cycles}, block.in_slices, block.out_panels};
      }
    }
  }
  return best;
}

}  // namespace weft::opencl::dense
