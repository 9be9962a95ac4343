#include <algorithm>
#include <cmath>

#include "compute/host_memory.hpp"
#include "tests/sampling/sampling_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum Interpolation;
using enum NearestRounding;
using enum ResizeSampling;

class ResizeTest : public SamplingTest {
 protected:
  void expect_row(const Resize& resize, const std::vector<double>& row,
                  const std::vector<double>& expected) const {
    expect_values(resize, {tensor_of({F32, {1, 1, 1, std::ssize(row)}}, row)}, expected);
  }

  Resize some_resize(std::int64_t widest) {
    Resize resize{.interpolation = random.pick({BILINEAR, NEAREST, BICUBIC}),
                  .sampling = static_cast<ResizeSampling>(random.integer(0, 6)),
                  .rounding = static_cast<NearestRounding>(random.integer(0, 3)),
                  .antialias = random.coin(),
                  .exclude_outside = random.coin(),
                  .outside = 7};
    for (int i = 0; i < 4; ++i) resize.region.push_back(random.real(-0.2, 1.2));
    if (random.coin()) {
      resize.size = {random.pick({1, 2, 9, 23}), random.integer(1, widest)};
    } else {
      resize.scales = {random.pick({0.3F, 1.0F, 2.0F}), random.pick({0.05F, 0.6F, 2.0F, 3.3F})};
    }
    return resize;
  }

  void check_random_cases(DataType type, std::initializer_list<int> channel_counts, int cases) {
    for (int i = 0; i < cases; ++i) {
      const std::int64_t channels = random.pick(channel_counts);
      const Shape shape{random.integer(1, 2), channels, random.pick({1, 4, 11}),
                        random.pick({1, 2, 13, channels < 9 ? 101 : 7})};
      const Quantization codes =
          is_float(type) || random.coin() ? Quantization{} : Quantization{0.5F, 3};
      expect_matches_reference(some_resize(channels < 9 ? 90 : 12),
                               {random.tensor(some_layout({type, shape, codes}), -128, 255)},
                               kTolerance, some_output_layout());
    }
  }
};

TEST_P(ResizeTest, AScaleIsNotASize) {
  const std::vector<double> ramp = {0, 1, 2, 3, 4, 5, 6};
  expect_row({.scales = {1.5}}, ramp,
             {0, 0.5, 7.0 / 6, 11.0 / 6, 2.5, 19.0 / 6, 23.0 / 6, 4.5, 31.0 / 6, 35.0 / 6});
  expect_row({.size = {10}}, ramp, {0, 0.55, 1.25, 1.95, 2.65, 3.35, 4.05, 4.75, 5.45, 6});
}

TEST_P(ResizeTest, PlacesSamples) {
  const std::vector<double> row = {0, 10, 20};
  expect_row({.size = {5}, .sampling = ALIGN_CORNERS}, row, {0, 5, 10, 15, 20});
  expect_row({.size = {6}, .sampling = ASYMMETRIC}, row, {0, 5, 10, 15, 20, 20});
  expect_row({.size = {2}, .sampling = CELL_CENTERS}, row, {7.5, 20});
  expect_row({.size = {1}, .sampling = PYTORCH_HALF_PIXEL}, row, {0});
  expect_row({.scales = {0.8}, .sampling = HALF_PIXEL_SYMMETRIC}, row, {3.75, 16.25});
  expect_row({.size = {3}, .sampling = REGION, .region = {1.25, 0.25}, .outside = -1}, row,
             {-1, 15, 5});
}

TEST_P(ResizeTest, RoundsToTheNearestPixel) {
  const auto expect_pixels = [&](NearestRounding rounding, const std::vector<double>& pixels) {
    expect_row(
        {.size = {5}, .interpolation = NEAREST, .sampling = ALIGN_CORNERS, .rounding = rounding},
        {0, 1}, pixels);
  };
  expect_pixels(HALF_DOWN, {0, 0, 0, 1, 1});
  expect_pixels(HALF_UP, {0, 0, 1, 1, 1});
  expect_pixels(DOWN, {0, 0, 0, 0, 1});
  expect_pixels(UP, {0, 1, 1, 1, 1});
}

TEST_P(ResizeTest, WeighsPixelsByTheFilter) {
  expect_row({.size = {8}, .interpolation = BICUBIC, .sampling = ASYMMETRIC, .cubic_a = -0.5},
             {0, 16, 0, 0}, {0, 9, 16, 9, 0, -1, 0, 0});
  expect_row({.size = {2}, .antialias = true}, {56, 0, 0, 0}, {28, 0});
  expect_row({.size = {2}, .antialias = true, .exclude_outside = true}, {56, 0, 0, 0}, {24, 0});
}

TEST_P(ResizeTest, KeepsTheLastSampleOfARegionOnTheInput) {
  for (std::int64_t size = 2; size < 20; ++size) {
    expect_row({.size = {size}, .sampling = REGION, .region = {0.1, 1}, .outside = 9},
               std::vector(56, 1.0), std::vector(size, 1.0));
  }
}

TEST_P(ResizeTest, NonFinitePixelsReachOnlyTheirOwnSamples) {
  const Tensor image = tensor_of({F32, {1, 1, 1, 4}}, {1, NAN, 3, INFINITY});
  const Tensor expected = tensor_of({F32, {1, 1, 1, 7}}, {1, NAN, NAN, NAN, 3, INFINITY, INFINITY});
  EXPECT_EQ(
      relative_error(run(Resize{.size = {7}, .sampling = ALIGN_CORNERS}, {image})[0], expected), 0);
}

TEST_P(ResizeTest, TakesEmptyTensors) {
  expect_values(Resize{.size = {0, 2}}, {random.floats({1, 1, 2, 2})}, {});
  expect_values(Resize{.size = {3, 3}}, {random.floats({0, 1, 2, 2})}, {});
  expect_values(Resize{.scales = {2, 2}}, {random.floats({1, 1, 0, 2})}, {});
}

TEST_P(ResizeTest, MatchesTheReferenceInFloat) { check_random_cases(F32, {1, 3, 5, 19, 67}, 60); }

TEST_P(ResizeTest, MatchesTheReferenceInEveryType) {
  for (const DataType type : {F16, U8, I8}) check_random_cases(type, {4, 6, 35}, 8);
}

TEST_P(ResizeTest, TakesTallImagesInBandsAndOnThreads) {
  const Tensor image = random.floats({1, 5, 61, 150});
  for (const Resize& resize :
       {Resize{.scales = {2, 2}}, Resize{.size = {3, 290}, .antialias = true},
        Resize{.scales = {2, 2}, .interpolation = NEAREST}}) {
    expect_matches_reference(resize, {image}, kTolerance);
    expect_matches_reference(resize, {channels_last(image)}, kTolerance,
                             {.output_layout = &TensorInfo::channels_last});
  }
}

TEST_P(ResizeTest, TakesTallCellsInSeveralBands) {
  const Resize resize{.size = {40, 130}, .antialias = true};
  expect_matches_reference(resize, {random.floats({1, 1, 97, 150})}, kTolerance);
}

TEST_P(ResizeTest, AScaleThatRoundsKeepsItsTies) {
  const Tensor row({1, 1, 1, 14}, std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13});
  const Resize resize{.size = {19},
                      .scales = {19.0F / 14},
                      .axes = {3},
                      .interpolation = NEAREST,
                      .rounding = HALF_DOWN};
  EXPECT_EQ(to_reals(run(resize, {row})[0])[9], 6);
}

TEST_P(ResizeTest, RepeatsPixelsByCopying) {
  for (const ResizeSampling sampling : {ASYMMETRIC, HALF_PIXEL}) {
    const Resize resize{.scales = {3, 2}, .interpolation = NEAREST, .sampling = sampling};
    const std::vector inputs{random.tensor(some_layout({U8, {2, 5, 7, 19}}), 0, 255)};
    EXPECT_EQ(select(resize, inputs).kernel.starts_with("resample"), sampling == ASYMMETRIC);
    expect_matches_reference(resize, inputs, kExact, some_output_layout());
  }
}

WEFT_ON_EVERY_TARGET(ResizeTest);

// A last cache of no size makes every output large.
void expect_streamed_alike(const AnyOperator& op, const std::vector<Tensor>& inputs,
                           bool channels_last, cpu::Device device) {
  device.l3_bytes = 0;
  const Tensor expected = op.reference(inputs)[0];
  Signature signature = op.signature(inputs);
  if (channels_last) signature.outputs[0] = signature.outputs[0].channels_last();
  const Selection selection = op.select(signature, device);
  EXPECT_EQ(selection.kernel.ends_with("streaming"),
            device.isa == cpu::Isa::AVX2 || device.isa == cpu::Isa::AVX512);
  const auto function = selection.make_exactly(signature);
  const HostMemory scratch(function->scratch_bytes(1));
  std::vector<Buffer> buffers(inputs.size());
  std::ranges::transform(inputs, buffers.begin(),
                         [](const Tensor& input) { return Buffer{input.data}; });
  for (const int offset : {0, 4, 16}) {
    const Tensor memory(TensorInfo{F32, {expected.info.count() + 4}});
    const Buffer output{memory.data, offset};
    function->run({buffers, {&output, 1}, {scratch.data()}});
    EXPECT_EQ(relative_error({output.as<void>(), signature.outputs[0]}, expected), 0)
        << selection.kernel;
  }
}

TEST(ResizeOnCpu, StreamsLargeOutputsAtAnyAlignment) {
  Random random;
  const Tensor planes = random.floats({2, 20, 5, 7});
  for (const std::string& name : target_names()) {
    if (name.starts_with("opencl")) continue;
    expect_streamed_alike(Resize{.size = {11, 28}}, {planes}, false, cpu_device(name));
    expect_streamed_alike(Resize{.size = {11, 9}}, {channels_last(planes)}, true, cpu_device(name));
    expect_streamed_alike(Resize{.size = {3, 9}}, {channels_last(random.floats({1, 84, 5, 7}))},
                          true, cpu_device(name));
    expect_streamed_alike(Resize{.size = {11, 9}}, {planes}, false, cpu_device(name));
  }
}

TEST(ResizeShapes, FollowScalesAndProportions) {
  const std::vector<Operand> image{TensorInfo{F32, {1, 1, 10, 4}}};
  const auto sides = [&](const Resize& resize) {
    return infer(resize, image)[0].shape.slice(2, 4);
  };
  EXPECT_EQ(sides({.scales = {0.7, 1.9}}), Dims({7, 7}));
  EXPECT_EQ(sides({.size = {3, 5}, .axes = {-1, 2}}), Dims({5, 3}));
  EXPECT_EQ(sides({.size = {7, 7}, .aspect = AspectPolicy::FIT}), Dims({7, 3}));
  EXPECT_EQ(sides({.size = {7, 7}, .aspect = AspectPolicy::COVER}), Dims({18, 7}));
}

TEST(ResizeErrors, NameTheValueFound) {
  const auto refuses = [](const Resize& resize, const char* phrase,
                          const Shape& shape = {1, 3, 4, 4}) {
    const std::vector<Operand> inputs{TensorInfo{F32, shape}};
    EXPECT_TRUE(fails_with([&] { infer(resize, inputs); }, {phrase}));
  };
  refuses({}, "got 0 sizes or scales");
  refuses({.size = {2, 2}, .axes = {2}}, "2 sizes, 0 scales and 1 axes");
  refuses({.size = {2, 2}, .axes = {3, -1}}, "axis 3 is listed twice");
  refuses({.size = {-1}}, "from 4 to -1");
  refuses({.size = {1 << 21}}, "from 4 to 2097152");
  refuses({.size = {2}}, "from 0 to 2", {1, 1, 1, 0});
  refuses({.scales = {NAN}}, "the scale of axis 3 is nan");
  refuses({.scales = {1e30}}, "the scale of axis 3 is 1e+30");
  refuses({.size = {1}, .scales = {1e-9}}, "the size of axis 3 is 1; expected 0");
  refuses({.size = {2}, .region = {0}}, "region has 1 bounds");
  refuses({.size = {2}, .region = {0, INFINITY}}, "region holds inf");
  refuses({.size = {2}, .cubic_a = NAN}, "cubic_a is nan");
}

}  // namespace
}  // namespace weft::test
