#include "tests/sampling/sampling_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum PixelFormat;

Tensor bytes(const Shape& shape, const std::vector<double>& values) {
  return tensor_of({U8, shape}, values);
}

std::vector<Shape> plane_shapes(PixelFormat format, std::int64_t n, std::int64_t h,
                                std::int64_t w) {
  const std::int64_t h2 = (h + 1) / 2;
  const std::int64_t w2 = (w + 1) / 2;
  if (format == NV12 || format == NV21) return {{n, h, w}, {n, h2, w2, 2}};
  if (format == I420) return {{n, h, w}, {n, h2, w2}, {n, h2, w2}};
  if (format == YUYV) return {{n, h, 2 * w2, 2}};
  return {{n, h, w, format == RGBA || format == BGRA ? 4 : 3}};
}

class FrameTest : public SamplingTest {
 protected:
  // Mostly rows with a pitch, as cameras give them.
  Tensor some_plane(const Shape& shape) {
    TensorInfo info{U8, shape};
    info.strides[1] += random.integer(0, 9);
    info.strides[0] = info.strides[1] * shape[1];
    return random.bits(random.integer(0, 4) == 0 ? random.layout(info) : info);
  }
};

TEST_P(FrameTest, OrdersPackedChannels) {
  const auto expect = [&](FrameFormat format, const Tensor& pixel,
                          const std::vector<double>& channels) {
    expect_values(CropResize{.size = {1, 1}, .frame = format}, {pixel}, channels, 0);
  };
  expect({RGB}, bytes({1, 1, 3}, {1, 2, 3}), {1, 2, 3});
  expect({BGR}, bytes({1, 1, 3}, {1, 2, 3}), {3, 2, 1});
  expect({RGBA}, bytes({1, 1, 4}, {1, 2, 3, 4}), {1, 2, 3});
  expect({BGRA}, bytes({1, 1, 4}, {1, 2, 3, 4}), {3, 2, 1});
  expect({.pixels = BGRA, .to_bgr = true}, bytes({1, 1, 4}, {1, 2, 3, 4}), {1, 2, 3});
}

TEST_P(FrameTest, FindsTheSamePixelsInEveryYuvFormat) {
  // Red, a lighter red, then two blues. Whole codes miss the pure colours by up to one level.
  const std::vector<double> expected = {254, 255, 0, 0, 0, 22, 0, 0, 0, 21, 255, 232};
  const Tensor luma = bytes({1, 4}, {81, 100, 41, 21});
  const auto expect = [&](PixelFormat pixels, const std::vector<Tensor>& planes) {
    expect_values(CropResize{.size = {1, 4}, .frame = FrameFormat{pixels}}, planes, expected, 1);
  };
  expect(NV12, {luma, bytes({1, 2, 2}, {90, 240, 240, 110})});
  expect(NV21, {luma, bytes({1, 2, 2}, {240, 90, 110, 240})});
  expect(I420, {luma, bytes({1, 2}, {90, 240}), bytes({1, 2}, {240, 110})});
  expect(YUYV, {bytes({1, 4, 2}, {81, 90, 100, 240, 41, 240, 21, 110})});
}

TEST_P(FrameTest, InvertsEachStandard) {
  struct Standard {
    YuvMatrix matrix;
    double red;
    double blue;
  };
  for (const auto [matrix, red, blue] :
       {Standard{YuvMatrix::BT601, 0.299, 0.114}, Standard{YuvMatrix::BT709, 0.2126, 0.0722},
        Standard{YuvMatrix::BT2020, 0.2627, 0.0593}}) {
    for (const YuvRange range : {YuvRange::LIMITED, YuvRange::FULL}) {
      const bool full = range == YuvRange::FULL;
      const double y = red * 230 + (1 - red - blue) * 40 + blue * 120;
      const double chroma = full ? 0.5 : 112.0 / 255;
      const std::vector planes{bytes({1, 1}, {full ? y : 16 + y * 219 / 255}),
                               bytes({1, 1, 2}, {128 + chroma * (120 - y) / (1 - blue),
                                                 128 + chroma * (230 - y) / (1 - red)})};
      CropResize crop{.size = {1, 1}, .frame = FrameFormat{NV12, matrix, range}};
      expect_values(crop, planes, {230, 40, 120}, 1.7);  // Half a code each of luma and chroma.
      crop.frame->to_bgr = true;
      expect_values(crop, planes, {120, 40, 230}, 1.7);
    }
  }
}

TEST_P(FrameTest, MatchesTheReference) {
  for (const PixelFormat pixels : {RGB, BGR, RGBA, BGRA, NV12, NV21, I420, YUYV}) {
    for (int i = 0; i < 8; ++i) {
      CropResize crop = some_crop(3);
      crop.frame = {.pixels = pixels, .to_bgr = random.coin()};
      if (random.coin()) {
        crop.type = I8;
        crop.quantization = {0.9F, -100};
      }
      const std::int64_t images = random.integer(1, 2);
      std::vector<Tensor> inputs;
      for (const Shape& shape :
           plane_shapes(pixels, images, random.pick({1, 6, 31}), random.pick({1, 18, 67, 643}))) {
        inputs.push_back(some_plane(shape));
      }
      if (random.coin()) add_some_boxes(inputs, images);
      expect_matches_reference(crop, inputs, kTolerance, some_output_layout());
    }
  }
}

WEFT_ON_EVERY_TARGET(FrameTest);

TEST(FrameErrors, NameThePlane) {
  const auto refuses = [](PixelFormat pixels, const std::vector<Operand>& inputs,
                          const char* phrase) {
    const CropResize crop{.size = {2, 2}, .frame = FrameFormat{pixels}};
    EXPECT_TRUE(fails_with([&] { infer(crop, inputs); }, {phrase}));
  };
  const TensorInfo luma{U8, {5, 6}};
  refuses(NV12, {luma}, "got 1 inputs; expected 2 to 5");
  refuses(NV12, {luma, TensorInfo{U8, {2, 3, 2}}},
          "plane 1 of the NV12 frame has shape [2, 3, 2]; expected [3, 3, 2]");
  refuses(YUYV, {TensorInfo{U8, {4, 5, 2}}}, "5 pixels wide");
  refuses(BGRA, {TensorInfo{U8, {4, 5, 3}}}, "expected [4, 5, 4]");
  refuses(RGB, {TensorInfo{F32, {4, 5, 3}}}, "has type f32");
}

}  // namespace
}  // namespace weft::test
