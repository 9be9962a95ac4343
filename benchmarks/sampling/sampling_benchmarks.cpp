#include <weft/operators/crop_resize.hpp>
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

// Boxes read only part of an image, so the ceiling is a copy of the output.
Case resampling(const std::string& name, const AnyOperator& op, const Inputs& inputs,
                const TensorInfo& output, Layout layout) {
  return {
      .name = name + (layout == Layout::NHWC ? "/nhwc" : "/nchw"),
      .op = op,
      .inputs = inputs,
      .bound = Bound::COPY,
      .offer = {.output_layout = [=](const TensorInfo& info) { return laid_out(info, layout); }},
      .bytes = 2.0 * static_cast<double>(output.bytes())};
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
    all.insert(
        all.end(),
        {
            crops("crop/3x32x32_to_2x15x15", {1, 3, 32, 32}, 2, {.size = {15, 15}}, layout),
            crops("crop/3x480x641_to_8x113x113", {1, 3, 480, 641}, 8, {.size = {113, 113}}, layout),
            crops("crop/256x50x76_to_100x14x14", map.shape, 100, {.size = {14, 14}}, layout),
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
