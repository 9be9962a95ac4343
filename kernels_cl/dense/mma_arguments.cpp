#include "kernels_cl/dense/mma_arguments.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/weights.hpp"

namespace weft::opencl::dense {
namespace {

MmaProduct arguments_for(const Problem& problem, const MmaTile& tile, std::uint32_t split_depth) {
  const Product& product = problem.product;
  const Axis& matrix = product.matrix_axes[0];
  const auto panels = static_cast<std::uint32_t>(ceil_div(product.columns, kPanelColumns));
  const auto panel_chunks =
      static_cast<std::uint32_t>(slice_count(problem.type, product.depth) * 128);
  // Evenly spaced rows are windows of one tap that never move.
  const std::optional<std::int32_t> pitch = pixel_pitch(product);
  const auto along = [&](int axis) {
    return pitch ? MmaProduct::Along()
                 : MmaProduct::Along{product.row_axes.at(axis).extent, product.window.at(axis)};
  };
  return {.tiles_across = Divisor(ceil_div(product.columns, tile.width())),
          .rows = product.rows,
          .columns = product.columns,
          .depth = product.depth,
          .split_depth = split_depth,
          .splits = static_cast<std::uint32_t>(ceil_div(product.depth, split_depth)),
          .panels = panels,
          .panel_chunks = panel_chunks,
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
                         std::int64_t split_depth, const Device& device)
    : product(arguments_for(problem, tile, split_depth)),
      tiles(ceil_div(problem.product.rows, tile.height()) * product.tiles_across.value),
      weights(upload_fragments(problem, constant, tile.feed == Feed::WARPGROUP, device)) {}

std::size_t share_bytes(const MmaTile& tile, DataType type) {
  const std::int64_t per_store = tile.items() * slice_steps(type) / 4;
  const std::int64_t per_pass = round_up(tile.height() * tile.width() / tile.passes, per_store);
  return tile.passes * per_pass * sizeof(float);
}

Memory make_arrivals(const MmaTile& tile, std::int64_t tiles, const Device& device) {
  const std::vector<std::uint32_t> zeros(tiles * tile.passes);
  return device.allocate(std::span(zeros).size_bytes(), zeros.data());
}

}  // namespace weft::opencl::dense
