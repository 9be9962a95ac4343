// What resize, crop-resize, ROI align and ROI pool come down to: each box gives every output row
// and column a list of taps. Every target folds along x, then along y, in the taps' order, in
// float32 and without fused multiply-adds, so that quantised results agree bit for bit.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <weft/operators/crop_resize.hpp>
#include <weft/operators/resize.hpp>
#include <weft/operators/roi.hpp>

#include "compute/sampling/taps.hpp"

namespace weft::sampling {

// Channels that one input holds at regular distances, all counted in elements.
struct Plane {
  int input = 0;
  std::int64_t offset = 0;
  std::int64_t image_stride = 0;
  std::int64_t channel_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t pixel_stride = 0;
  int row_shift = 0;  // 1 where two rows of the image share one of the plane.
  int pixel_shift = 0;
  float zero_point = 0;  // Subtracted from each element.
};

// The images, wherever their channels lie.
struct Source {
  DataType type = DataType::U8;
  Shape shape;                // [N, C, H, W].
  std::vector<Plane> planes;  // One for all channels; with `color`, one per channel.
  std::optional<ColorMatrix> color = {};
};

// The most taps that any box can give an axis.
struct TapLimits {
  std::int64_t per_cell;
  std::int64_t total;
};

// The cells of one axis, with their taps.
struct AxisTaps {
  std::vector<Cell> cells;
  std::vector<Tap> taps;

  AxisTaps(std::int64_t size, TapLimits limits) : cells(size), taps(limits.total) {}
  AxisWriter writer() { return {cells.data(), taps.data()}; }
  std::span<const Tap> taps_of(std::int64_t at) const {
    return std::span(taps).subspan(cells[at].first, cells[at].count);
  }
};

// Writes the cells of box `box` and gives its image. A box that selects nothing writes nothing.
using Placement = std::function<std::optional<std::int64_t>(
    std::span<const Buffer> inputs, std::int64_t box, AxisWriter rows, AxisWriter columns)>;

struct Resampling {
  Source source;
  Fold fold = Fold::WEIGHTED_SUM;
  std::vector<Level> levels;  // Per channel.
  TapLimits row_limits = {};
  TapLimits column_limits = {};
  Placement place = {};
  // Box k is image k, and all have the same cells, which `place` finds without any input.
  bool takes_whole_images = false;
};

Resampling resampling_of(const CropResize& crop, Operands inputs);
Resampling resampling_of(const Resize& resize, Operands inputs);
Resampling resampling_of(const RoiAlign& align, Operands inputs);
Resampling resampling_of(const RoiPool& pool, Operands inputs);

// Computes a resampling in plain loops.
void resample_plainly(const Resampling& resampling, Views inputs, const TensorView& output);

template <class Op>
void resample_plainly(const Op& op, Views inputs, const TensorView& output) {
  std::vector<Operand> operands;
  for (const TensorView& input : inputs) operands.emplace_back(input.info);
  if (output.info.count() > 0) resample_plainly(resampling_of(op, operands), inputs, output);
}

// The images of a tensor [N, C, H, W].
Source tensor_source(const TensorInfo& images);

// Checks that the operators share.
void require_size(const Dims& size);
void require_sides(const Shape& images);
void require_count(const TensorInfo& count);

// Element `column` of row `row` of a table of boxes, as stored.
float table_entry(const TensorInfo& table, Buffer buffer, std::int64_t row, std::int64_t column);

// Whether `box` lies below the count, which is input `count_input` if there is one.
bool is_counted(std::span<const Buffer> inputs, std::size_t count_input, std::int64_t box);

}  // namespace weft::sampling

// Specialises a target's `select`, in its namespace, to call its `resample::select_resampler`.
#define WEFT_SELECT_RESAMPLER(Op)                                             \
  template <>                                                                 \
  Selection select(const Op& op, Signature signature, const Device& device) { \
    return resample::select_resampler(op, std::move(signature), device);      \
  }

#define WEFT_SELECT_EACH_BOX_OPERATOR() \
  WEFT_SELECT_RESAMPLER(CropResize)     \
  WEFT_SELECT_RESAMPLER(RoiAlign)       \
  WEFT_SELECT_RESAMPLER(RoiPool)
