#include <array>

#include <weft/operators/crop_resize.hpp>
#include <weft/operators/grid_sample.hpp>
#include <weft/operators/resize.hpp>
#include <weft/operators/roi.hpp>

#include "benchmarks/support/case.hpp"
#include "compute/message.hpp"

namespace weft::bench {
namespace {

using enum DataType;
using Inputs = std::function<std::vector<Tensor>(Random&)>;

enum class Layout { NCHW, NHWC };

TensorInfo laid_out(const TensorInfo& info, Layout layout) {
  return layout == Layout::NHWC ? info.channels_last() : info;
}

// Boxes read only part of an image, so the ceiling is a plain write of the output.
Case resampling(const std::string& name, const AnyOperator& op, const Inputs& inputs,
                const TensorInfo& output, Layout layout) {
  return {
      .name = name + (layout == Layout::NHWC ? "/nhwc" : "/nchw"),
      .op = op,
      .inputs = inputs,
      .bound = Bound::WRITE,
      .offer = {.output_layout = [=](const TensorInfo& info) { return laid_out(info, layout); }},
      .bytes = static_cast<double>(output.bytes())};
}

Case resizing(const Shape& image, const Resize& resize, Layout layout) {
  const TensorInfo input = laid_out({F32, image}, layout);
  constexpr std::array kNames = {"linear", "nearest", "cubic"};
  return resampling(
      message("resize/{}x{}x{}_to_{}_{}", image[1], image[2], image[3], resize.size[1],
              kNames.at(static_cast<int>(resize.interpolation))),
      resize, [=](Random& random) { return std::vector{random.tensor(input)}; },
      {F32, {image[0], image[1], resize.size[0], resize.size[1]}}, layout);
}

void add_resizings(std::vector<Case>& all, Layout layout) {
  using enum Interpolation;
  for (const auto& [image, scale] : {std::pair{Shape{1, 128, 13, 13}, 2},
                                     {{1, 256, 20, 20}, 2},
                                     {{1, 19, 33, 45}, 3},
                                     {{1, 64, 100, 152}, 2},
                                     {{1, 21, 65, 65}, 8},
                                     {{1, 128, 256, 256}, 2}}) {
    for (const Interpolation interpolation : {BILINEAR, NEAREST}) {
      const Dims size{image[2] * scale, image[3] * scale};
      all.push_back(resizing(image, {.size = size, .interpolation = interpolation}, layout));
    }
  }
  all.push_back(resizing(
      {1, 3, 480, 640}, {.size = {224, 224}, .interpolation = BICUBIC, .antialias = true}, layout));
}

// Each point lies within a few pixels of its own, as in an optical flow.
Case warping(const std::string& name, const Shape& image, Layout layout) {
  const auto inputs = [=](Random& random) {
    std::vector<float> points;
    for (std::int64_t i = 0; i < image[2] * image[3]; ++i) {
      const std::int64_t row = i / image[3];
      points.push_back(2 * (i % image[3] + random.real(-3, 3)) / image[3] - 1);
      points.push_back(2 * (row + random.real(-3, 3)) / image[2] - 1);
    }
    return std::vector{random.tensor(laid_out({F32, image}, layout)),
                       Tensor({1, image[2], image[3], 2}, points)};
  };
  return resampling(name, GridSample{}, inputs, {F32, image}, layout);
}

// With `corners` for every box, or else random boxes.
Case crops(const std::string& name, const Shape& image, std::int64_t count, const CropResize& crop,
           Layout layout, const std::vector<float>& corners = {}) {
  const auto inputs = [=](Random& random) {
    std::vector<float> boxes;
    boxes.reserve(4 * count);
    for (std::int64_t i = 0; i < 4 * count; ++i) {
      boxes.push_back(corners.empty() ? random.real(0, 0.45) + (i % 4 < 2 ? 0 : 0.55)
                                      : corners[i % 4]);
    }
    return std::vector{random.tensor(laid_out({F32, image}, layout)), Tensor({count, 4}, boxes),
                       random.tensor({I32, {count}}, 0, image[0] - 1)};
  };
  return resampling(name, crop, inputs, {F32, {count, image[1], crop.size[0], crop.size[1]}},
                    layout);
}

// A 1080p frame, letterboxed and normalised for a network.
Case frame(const std::string& name, PixelFormat pixels, const std::vector<Shape>& planes,
           std::int64_t side, DataType type, Layout layout) {
  const CropResize crop{.size = {side, side},
                        .sampling = CropSampling::HALF_PIXEL,
                        .letterbox = true,
                        .outside = 114,
                        .mean = {124, 116, 104},
                        .deviation = {58, 57, 57},
                        .type = type,
                        .quantization = is_float(type) ? Quantization{} : Quantization{0.02F, -14},
                        .frame = FrameFormat{pixels}};
  const auto inputs = [=](Random& random) {
    std::vector<Tensor> tensors;
    tensors.reserve(planes.size());
    for (const Shape& plane : planes) tensors.push_back(random.bits({U8, plane}));
    return tensors;
  };
  return resampling(message("frame/{}_to_{}_{}", name, side, type), crop, inputs,
                    {type, {3, side, side}}, layout);
}

// Regions of 7 to 28 pixels a side, as a feature pyramid assigns them.
template <class Op>
Case regions(const std::string& name, const TensorInfo& features, std::int64_t count, const Op& op,
             Layout layout) {
  const auto inputs = [=](Random& random) {
    std::vector<float> table;
    for (std::int64_t i = 0; i < count; ++i) {
      const float x = random.real(0, features.shape[3] - 14);
      const float y = random.real(0, features.shape[2] - 14);
      table.insert(table.end(), {0, x, y, x + random.integer(7, 28), y + random.integer(7, 28)});
    }
    return std::vector{random.tensor(laid_out(features, layout), 0, 99), Tensor({count, 5}, table)};
  };
  return resampling(name, op, inputs,
                    {features.type, {count, features.shape[1], op.size[0], op.size[1]}}, layout);
}

}  // namespace

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const auto& [name, sampling] :
       {std::pair{"baseline/crop_resize", CropSampling::COMPUTE_LIBRARY},
        std::pair{"baseline/crop_resize_as_tensorflow", CropSampling::TENSORFLOW}}) {
    all.push_back(crops(name, {1, 3, 256, 256}, 8, {.size = {64, 64}, .sampling = sampling},
                        Layout::NHWC, {0.1F, 0.1F, 0.7F, 0.7F}));
  }
  const TensorInfo map{F32, {1, 256, 50, 76}};
  const RoiAlign align{.size = {7, 7}, .sampling_ratio = 2};
  for (const Layout layout : {Layout::NCHW, Layout::NHWC}) {
    add_resizings(all, layout);
    all.insert(
        all.end(),
        {
            crops("crop/3x32x32_to_2x15x15", {1, 3, 32, 32}, 2, {.size = {15, 15}}, layout),
            crops("crop/3x480x641_to_8x113x113", {1, 3, 480, 641}, 8, {.size = {113, 113}}, layout),
            crops("crop/3x480x641_to_8x113x113_nearest", {1, 3, 480, 641}, 8,
                  {.size = {113, 113}, .interpolation = Interpolation::NEAREST}, layout),
            crops("crop/19x61x67_to_9x31x31", {1, 19, 61, 67}, 9, {.size = {31, 31}}, layout),
            crops("crop/256x50x76_to_100x14x14", map.shape, 100, {.size = {14, 14}}, layout),
            warping("grid/3x256x448", {1, 3, 256, 448}, layout),
            warping("grid/64x96x128", {1, 64, 96, 128}, layout),
            frame("rgb", PixelFormat::RGB, {{1080, 1920, 3}}, 640, F32, layout),
            frame("bgra", PixelFormat::BGRA, {{1080, 1920, 4}}, 224, I8, layout),
            frame("nv12", PixelFormat::NV12, {{1080, 1920}, {540, 960, 2}}, 640, F32, layout),
            frame("yuyv", PixelFormat::YUYV, {{1080, 1920, 2}}, 320, I8, layout),
            regions("roi_align/19x31x33_4", {F32, {1, 19, 31, 33}}, 4, align, layout),
            regions("roi_align/256x50x76_100", map, 100, align, layout),
            regions("roi_align/256x50x76_100_adaptive", map, 100, RoiAlign{.size = {7, 7}}, layout),
            regions("roi_align/256x50x76_100_u8", {U8, map.shape, {0.1F, 3}}, 100, align, layout),
            regions("roi_align/256x200x304_1000", {F32, {1, 256, 200, 304}}, 1000, align, layout),
            regions("roi_pool/256x50x76_100", map, 100, RoiPool{.size = {7, 7}}, layout),
        });
  }
  return all;
}

}  // namespace weft::bench
