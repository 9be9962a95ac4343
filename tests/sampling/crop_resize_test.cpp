#include <cmath>

#include <weft/cpu_target.hpp>

#include "compute/host_memory.hpp"
#include "tests/sampling/sampling_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum CropSampling;

class CropResizeTest : public SamplingTest {
 protected:
  void expect_row(const CropResize& crop, double x0, double x1,
                  const std::vector<double>& expected) const {
    expect_values(crop, {row, table(4, {0, x0, 0, x1}), integers({0})}, expected);
  }

  void check_random_cases(DataType from, DataType to, std::initializer_list<int> channel_counts,
                          int cases, DataType box_type = F32) {
    for (int i = 0; i < cases; ++i) {
      const std::int64_t channels = random.pick(channel_counts);
      const Shape shape{random.integer(1, 2), channels, random.pick({1, 5, 19}),
                        random.pick({1, 2, 13, 33, channels < 9 ? 301 : 7})};
      CropResize crop = some_crop(channels);
      crop.type = to;
      if (channels > 9) crop.size[1] = std::min<std::int64_t>(crop.size[1], 5);
      if (!is_float(to) && random.coin()) crop.quantization = {0.7F, 11};
      const Quantization codes =
          is_float(from) || random.coin() ? Quantization{} : Quantization{0.5F, 3};
      const double most = size_of(from) == 1 ? 255 : from == F16 || !is_float(to) ? 300 : 7e4;
      std::vector inputs{random.tensor(some_layout({from, shape, codes}), -most / 2, most)};
      if (box_type != F32 || random.integer(0, 3) > 0) add_some_boxes(inputs, shape[0], box_type);
      expect_matches_reference(crop, inputs, kTolerance, some_output_layout());
    }
  }

  const Tensor row = tensor_of({F32, {1, 1, 1, 4}}, {10, 20, 30, 40});
};

TEST_P(CropResizeTest, SamplesAsTensorFlow) {
  expect_row({.size = {1, 4}}, 0, 1.0 / 3, {10, 40.0 / 3, 50.0 / 3, 20});
  expect_row({.size = {1, 1}}, 0, 1, {25});
  expect_row({.size = {1, 3}, .outside = -1}, 1.5, 0, {-1, 32.5, 10});
  expect_row({.size = {1, 3}, .interpolation = Interpolation::NEAREST}, 0, 1, {10, 30, 40});
}

TEST_P(CropResizeTest, SamplesAsComputeLibrary) {
  expect_row({.size = {1, 4}, .sampling = COMPUTE_LIBRARY, .outside = -1}, 1.3, 0.3,
             {-1, 40, 30, 20});
  expect_row({.size = {1, 4}, .sampling = COMPUTE_LIBRARY}, 0, 1.0 / 3, {10, 15, 20, 10});
  expect_row({.size = {1, 4}, .sampling = COMPUTE_LIBRARY, .outside = 2}, -0.4, 0, {2, 6, 10, 6});
}

TEST_P(CropResizeTest, SamplesHalfPixels) {
  expect_values(CropResize{.size = {1, 10}, .sampling = HALF_PIXEL},
                {tensor_of({F32, {1, 1, 1, 7}}, {0, 1, 2, 3, 4, 5, 6})},
                {0, 0.55, 1.25, 1.95, 2.65, 3.35, 4.05, 4.75, 5.45, 6});
  expect_row({.size = {1, 2}, .sampling = HALF_PIXEL}, 1, 0, {35, 15});
}

TEST_P(CropResizeTest, KeepsTheLastSampleOnTheImage) {
  const Tensor ones = random.tensor({F32, {1, 1, 56, 56}}, 1, 1);
  for (const std::int64_t side : {28, 29, 47, 48, 59}) {
    expect_values(CropResize{.size = {side, side}, .outside = 9},
                  {ones, table(4, {0, 0, 1, 1, 1, 1, 0, 0}), integers({0, 0})},
                  std::vector(2 * side * side, 1.0), 0);
  }
}

TEST_P(CropResizeTest, LetterboxesAndNormalisesTheBarsToo) {
  const CropResize crop{.size = {4, 2},
                        .sampling = HALF_PIXEL,
                        .letterbox = true,
                        .outside = 7,
                        .mean = {5},
                        .deviation = {2}};
  expect_values(crop, {row}, {1, 1, 5, 15, 1, 1, 1, 1});
}

TEST_P(CropResizeTest, QuantisesTiesToEvenAndSaturates) {
  const CropResize crop{
      .size = {1, 5}, .interpolation = Interpolation::NEAREST, .type = I8, .quantization = {2, 1}};
  expect_values(crop, {tensor_of({F32, {1, 1, 1, 5}}, {1, 3, 900, -900, NAN})},
                {0, 4, 252, -258, 0}, 0);
}

TEST_P(CropResizeTest, FillsBoxesThatSelectNothing) {
  const Tensor boxes = table(4, {0, 0, 1, 1, 0, NAN, 1, 1,     0, 0,    INFINITY, 1, 0, 0,
                                 1, 1, 0, 0, 1, 1,   0, -3e38, 1, 3e38, 0,        0, 1, 1});
  for (const CropSampling sampling : {TENSORFLOW, COMPUTE_LIBRARY, HALF_PIXEL}) {
    const CropResize crop{.size = {1, 1}, .sampling = sampling, .outside = 9};
    const double first = sampling == COMPUTE_LIBRARY ? 10 : 25;
    const Tensor indices = integers({0, 0, 0, -1, 1, 0, 0});
    expect_values(crop, {row, boxes, indices, integers({6})}, {first, 9, 9, 9, 9, 9, 9});
    expect_values(crop, {row, boxes, indices, integers({-1})}, std::vector(7, 9.0));
  }
}

TEST_P(CropResizeTest, TakesEmptyTensors) {
  const CropResize crop{.size = {1, 2}, .outside = 9};
  expect_values(crop, {row, table(4, {}), integers({})}, {});
  expect_values(CropResize{.size = {0, 2}}, {row}, {});
  expect_values(crop, {random.floats({1, 0, 2, 2})}, {});
  expect_values(crop, {random.floats({1, 1, 0, 3})}, {9, 9});
  expect_values(crop, {random.floats({0, 1, 3, 3}), table(4, {0, 0, 1, 1}), integers({0})}, {9, 9});
}

TEST_P(CropResizeTest, NonFinitePixelsReachOnlyTheirOwnSamples) {
  const Tensor image = tensor_of({F32, {1, 1, 1, 5}}, {1, NAN, 3, INFINITY, 5});
  const Tensor expected =
      tensor_of({F32, {1, 1, 1, 9}}, {1, NAN, NAN, NAN, 3, INFINITY, INFINITY, INFINITY, 5});
  EXPECT_EQ(relative_error(run(CropResize{.size = {1, 9}}, {image})[0], expected), 0);
}

TEST_P(CropResizeTest, MatchesTheReferenceInFloat) {
  check_random_cases(F32, F32, {1, 2, 3, 4, 5, 17, 67}, 50);
}

TEST_P(CropResizeTest, MatchesTheReferenceInEveryType) {
  // Each pair of types is another OpenCL program, so there each has one range of channels.
  const auto check = [&](DataType from, DataType to, bool few, DataType boxes = F32) {
    if (few || !on_opencl()) check_random_cases(from, to, {1, 2, 3}, 6, boxes);
    if (!few || !on_opencl()) check_random_cases(from, to, {4, 6, 70}, 5, boxes);
  };
  check(U8, I8, true);
  check(I8, U8, false);
  check(F16, F16, true, F16);
  check(I16, F32, false);
  check(U16, U8, true);
  check(I32, F32, true);
  check(U32, F32, false);
}

TEST_P(CropResizeTest, SharesOneLargeBoxAmongThreads) {
  const Tensor image = random.floats({1, 3, 97, 701});
  for (const Tensor& input : {image, channels_last(image)}) {
    expect_matches_reference(CropResize{.size = {53, 331}}, {input}, kTolerance,
                             {.output_layout = [&](const TensorInfo& info) {
                               return info.in_order(input.info.axis_order());
                             }});
  }
}

TEST_P(CropResizeTest, TakesManyPlanarChannelsInGroups) {
  for (const std::int64_t channels : {64, 131}) {
    CropResize crop{.size = {5, 7}, .outside = 3};
    const std::vector inputs{random.floats({2, channels, 7, 9}),
                             table(4, {0, 0, 1, 1, 0.1, 0.9, 0.8, 0.2, -0.3, 0.2, 0.7, 1.4}),
                             integers({1, 0, 1})};
    if (!on_opencl()) {
      EXPECT_EQ(select(crop, inputs).kernel, "resample channels, staged input, staged output");
    }
    expect_matches_reference(crop, inputs, kTolerance);
    crop.mean.resize(channels);
    for (float& mean : crop.mean) mean = random.real(0, 50);
    expect_matches_reference(crop, inputs, kTolerance);
  }
}

// Plain floats, in boxes that repeat, share and skip source rows.
TEST_P(CropResizeTest, SharesLinesBetweenRows) {
  for (int i = 0; i < 24; ++i) {
    const Shape shape{1, random.pick({1, 3, 5, 19, 70}), random.pick({9, 47}),
                      random.pick({33, 90})};
    const CropResize crop{.size = {random.pick({5, 37}), shape[1] > 5 ? 3 : random.integer(1, 50)},
                          .sampling = random.pick({TENSORFLOW, COMPUTE_LIBRARY, HALF_PIXEL})};
    const TensorInfo images = some_layout({F32, shape});
    expect_matches_reference(
        crop, {random.tensor(images), random.tensor({F32, {2, 4}}, 0, 1), integers({0, 0})},
        kTolerance, {.output_layout = [&](const TensorInfo& info) {
          return info.in_order(images.axis_order());
        }});
  }
}

WEFT_ON_EVERY_TARGET(CropResizeTest);

TEST(CropResizeOnCpu, TakesImagesBeyondTheCacheInStrips) {
  Random random;
  const CropResize crop{.size = {9, 11}, .outside = 3};
  const std::vector inputs{channels_last(random.floats({2, 44, 13, 5})),
                           random.tensor({F32, {7, 4}}, -0.2, 1.2),
                           random.tensor({I32, {7}}, 0, 2)};
  const Tensor expected = AnyOperator(crop).reference(inputs)[0];
  Signature signature = AnyOperator(crop).signature(inputs);
  signature.outputs[0] = expected.info.channels_last();
  for (const cpu::Isa isa : cpu::available_isas()) {
    cpu::Device device(isa);
    device.l2_bytes = inputs[0].info.bytes() / 2;
    const Selection selection = cpu::select(crop, signature, device);
    EXPECT_EQ(selection.kernel, "resample channels, in strips");
    const auto function = selection.make_exactly(signature);
    const HostMemory scratch(function->scratch_bytes(1));
    const Tensor found = random.tensor(signature.outputs[0]);
    const Buffer buffers[] = {{inputs[0].data}, {inputs[1].data}, {inputs[2].data}, {found.data}};
    function->run({{buffers, 3}, {buffers + 3, 1}, {scratch.data()}});
    EXPECT_EQ(relative_error(found, expected), 0);
  }
}

TEST(CropResizeErrors, NameTheValueFound) {
  const TensorInfo image{F32, {1, 3, 4, 4}};
  const TensorInfo boxes{F32, {2, 4}};
  const TensorInfo indices{I32, {2}};
  const CropResize crop{.size = {2, 2}};
  const auto refuses = [](const CropResize& op, const std::vector<Operand>& inputs,
                          const char* phrase) {
    EXPECT_TRUE(fails_with([&] { infer(op, inputs); }, {phrase}));
  };
  refuses({.size = {2}}, {image}, "size is [2]");
  refuses({.size = {2, -1}}, {image}, "size is [2, -1]");
  refuses({.size = {2, 2}, .mean = {1, 2}}, {image}, "mean has 2 values");
  refuses({.size = {2, 2}, .mean = {NAN}}, {image}, "mean holds nan");
  refuses({.size = {2, 2}, .deviation = {0}}, {image}, "deviation holds 0");
  refuses({.size = {2, 2}, .interpolation = Interpolation::BICUBIC}, {image}, "is bicubic");
  refuses({.size = {2, 2}, .type = I32}, {image}, "the output has type i32");
  refuses(crop, {TensorInfo{F64, {1, 3, 4, 4}}}, "has type f64");
  refuses(crop, {TensorInfo{U8, {1, 1, 1, 1 << 21}}}, "1 by 2097152");
  refuses(crop, {image, boxes}, "without their image indices");
  refuses(crop, {image, TensorInfo{F32, {2, 5}}, indices}, "[2, 5]; expected [2, 4]");
  refuses(crop, {image, boxes, TensorInfo{I32, {3}}}, "[3]; expected [2]");
  refuses(crop, {image, boxes, indices, indices}, "the count has shape [2]");
}

}  // namespace
}  // namespace weft::test
