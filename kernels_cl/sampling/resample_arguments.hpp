// The structs of resample_arguments.cl, member for member.
#pragma once

#include "compute/sampling/taps.hpp"

namespace weft::opencl::resample {

struct Plane {
  std::int64_t offset = 0, image_stride = 0, channel_stride = 0, row_stride = 0, pixel_stride = 0;
  std::int32_t row_shift = 0, pixel_shift = 0;
  float zero_point = 0;
  std::int32_t unused = 0;
};

struct Geometry {
  std::int64_t box_stride = 0, corner_stride = 0, index_stride = 0;
  std::int32_t images = 0, height = 0, width = 0, cells_down = 0, cells_across = 0;
  std::int32_t has_boxes = 0, has_count = 0;
  std::int32_t sampling = 0, nearest = 0, letterbox = 0;
  std::int32_t sampling_ratio = 0, aligned = 0;
  float spatial_scale = 0, box_scale = 0, box_zero_point = 0;
  std::int32_t depth = 0;
};

struct Arguments {
  Plane planes[3] = {};
  Geometry geometry = {};
  std::int64_t out_strides[4] = {};
  std::uint32_t items = 0, channels = 0, lanes = 0, chunks = 0;
  float out_zero_point = 0;
  sampling::ColorMatrix color = {};
};

static_assert(sizeof(Arguments) == 3 * 56 + 88 + 32 + 40, "no compiler may add padding");

}  // namespace weft::opencl::resample
