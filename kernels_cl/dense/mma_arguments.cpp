#include "kernels_cl/dense/mma_arguments.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/weights.hpp"

namespace weft::opencl::dense {
namespace {

// Guesses, for a cache of 50 MB: weights of up to 8 MiB stay in it until they are used, and a group
// should not wait behind more than 64 KiB of each panel.
constexpr std::int64_t kCachedChunks = 1 << 19;
constexpr std::int64_t kMostPrefetched = 1 << 12;

// The part of each of its panels for one of the `groups` that share them.
std::uint32_t prefetched_chunks(std::int64_t panels, std::int64_t panel_chunks,
                                std::int64_t groups) {
  if (groups == 0 || panels * panel_chunks > kCachedChunks) return 0;
  return std::min(round_up(ceil_div(panel_chunks, groups), 128), kMostPrefetched);
}

MmaProduct arguments_for(const Problem& problem, const MmaTile& tile, std::uint32_t split_depth) {
  const Product& product = problem.product;
  const Axis& matrix = product.matrix_axes[0];
  const auto panels = static_cast<std::uint32_t>(ceil_div(product.columns, kPanelColumns));
  const auto panel_chunks =
      static_cast<std::uint32_t>(slice_count(problem.type, product.depth) * 128);
  const std::int64_t rows = tiled_rows(problem, tile);
  const std::int64_t splits = ceil_div(product.depth, split_depth);
  // Evenly spaced rows are windows of one tap that never move.
  const std::optional<std::int32_t> pitch = pixel_pitch(product);
  const auto along = [&](int axis) {
    return pitch ? MmaProduct::Along()
                 : MmaProduct::Along{product.row_axes.at(axis).extent, product.window.at(axis)};
  };
  return {.tiles_across = Divisor(ceil_div(product.columns, tile.width())),
          .rows = static_cast<std::uint32_t>(rows),
          .columns = product.columns,
          .depth = product.depth,
          .split_depth = split_depth,
          .splits = static_cast<std::uint32_t>(splits),
          .panels = panels,
          .panel_chunks = panel_chunks,
          .prefetched = prefetched_chunks(std::int64_t{product.matrices} * panels, panel_chunks,
                                          ceil_div(rows, tile.height()) * splits),
          .x_pitch = pitch.value_or(product.row_axes.back().x),
          .residual_pitch = pitch_of(product, &Axis::residual).value_or(0),
          .y_pitch = pitch_of(product, &Axis::y).value_or(0),
          .channel_stride = product.channel_stride,
          .has_bias = product.has_bias,
          .has_residual = product.has_residual,
          .low = product.low,
          .high = product.high,
          .x_matrix = matrix.x,
          .weights_matrix = matrix.weights * static_cast<std::int32_t>(panels * panel_chunks),
          .bias_matrix = matrix.bias,
          .residual_matrix = matrix.residual,
          .y_matrix = matrix.y,
          .channels = product.channels,
          .axes = {along(0), along(1)}};
}

}  // namespace

MmaOperands::MmaOperands(const Problem& problem, const Constant& constant, const MmaTile& tile,
                         std::int64_t split_depth, const Device& device, bool is_alone)
    : product(arguments_for(problem, tile, split_depth)),
      tiles(ceil_div(product.rows, tile.height()) * product.tiles_across.value),
      slots(tiles * problem.product.matrices * (product.splits - 1) * tile.height() * tile.width() /
            2),
      weights(upload_fragments(problem, constant,
                               {tile.is_warpgroup(), is_alone && fills_first_parts({&problem, 1})},
                               device)) {}

}  // namespace weft::opencl::dense
