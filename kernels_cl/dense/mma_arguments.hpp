// What the kernels for matrix units are given.
#pragma once

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/dense/handle.hpp"
#include "kernels_cl/dense/mma_schedule.hpp"

namespace weft::opencl::dense {

// `Product` of mma_job.cl.
struct MmaProduct {
  struct Along {
    Divisor output;
    WindowAxis window;
  };

  std::int64_t x = 0, bias = 0, residual = 0, y = 0;
  std::uint32_t first_slot = 0;
  Divisor tiles_across;
  std::uint32_t rows, columns, depth, split_depth, splits;
  std::uint32_t panels, panel_chunks;
  std::uint32_t prefetched;  // The chunks of each of its panels that a group may fetch ahead.
  std::int32_t x_pitch, residual_pitch, y_pitch, channel_stride;
  std::uint32_t has_bias, has_residual;
  float low, high;
  std::int32_t x_matrix, weights_matrix, bias_matrix, residual_matrix, y_matrix;
  Divisor channels;
  std::array<Along, 2> axes;
};

// One product, ready to launch.
struct MmaOperands {
  MmaOperands(const Problem& problem, const Constant& constant, const MmaTile& tile,
              std::int64_t split_depth, const Device& device, bool is_alone = true);

  Handle weights_handle() const { return open(*weights); }

  MmaProduct product;
  std::int64_t tiles;  // Of each matrix.
  std::int64_t slots;  // Those of mma_shares.cl, for all matrices.
  std::shared_ptr<const Memory> weights;
};

}  // namespace weft::opencl::dense
