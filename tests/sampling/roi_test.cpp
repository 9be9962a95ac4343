#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "compute/elements.hpp"
#include "compute/sampling/roi_taps.hpp"
#include "tests/sampling/sampling_test.hpp"

namespace weft::test {
namespace {

using enum DataType;

// The four weighted pixels of one bilinear sample of image 0, channel 0, by torchvision's rule.
std::array<double, 4> terms_of(const Tensor& map, double y, double x) {
  const auto height = static_cast<double>(map.info.shape[2]);
  const auto width = static_cast<double>(map.info.shape[3]);
  if (y < -1 || y > height || x < -1 || x > width) return {};
  y = std::clamp(y, 0.0, height - 1);
  x = std::clamp(x, 0.0, width - 1);
  const auto term = [&](bool below, bool right) {
    const Dims pixel{0, 0, std::llround(below ? std::ceil(y) : std::floor(y)),
                     std::llround(right ? std::ceil(x) : std::floor(x))};
    const double down = y - std::floor(y);
    const double across = x - std::floor(x);
    return (below ? down : 1 - down) * (right ? across : 1 - across) * real_at(map, pixel);
  };
  return {term(false, false), term(false, true), term(true, false), term(true, true)};
}

// ROI align sample by sample, without the merged taps that the reference shares with the kernels.
std::vector<double> align_by_samples(const RoiAlign& align, const Tensor& map,
                                     const std::vector<double>& region) {
  const auto positions = [&](double from, double to, std::int64_t cells, std::int64_t cell) {
    const double bin = (align.aligned ? to - from : std::max(to - from, 1.0)) / cells;
    const double count = align.sampling_ratio > 0 ? align.sampling_ratio : std::ceil(bin);
    std::vector<double> result(static_cast<std::size_t>(std::max(count, 0.0)));
    for (int k = 0; k < count; ++k) {
      result[k] = from - (align.aligned ? 0.5 : 0) + (cell + (k + 0.5) / count) * bin;
    }
    return result;
  };
  std::vector<double> cells;
  for_each_index(align.size, [&](const Dims& cell) {
    const std::vector<double> ys = positions(region[2], region[4], align.size[0], cell[0]);
    const std::vector<double> xs = positions(region[1], region[3], align.size[1], cell[1]);
    std::vector<double> terms;
    for (const double y : ys) {
      for (const double x : xs) std::ranges::copy(terms_of(map, y, x), std::back_inserter(terms));
    }
    if (terms.empty()) terms = {0};
    cells.push_back(align.maximum ? std::ranges::max(terms)
                                  : 4 * std::reduce(terms.begin(), terms.end()) / terms.size());
  });
  return cells;
}

class RoiTest : public SamplingTest {
 protected:
  std::vector<Tensor> some_inputs(DataType type, std::initializer_list<int> channel_counts) {
    const std::int64_t channels = random.pick(channel_counts);
    const Shape shape{2, channels, random.pick({1, 7, 23}),
                      random.pick({1, 11, channels < 9 ? 211 : 37})};
    const bool quantised = !is_float(type);
    const TensorInfo features{type, shape, quantised ? Quantization{0.3F, 9} : Quantization{}};
    const std::int64_t count = random.integer(1, 4);
    std::vector<double> values;
    for (std::int64_t i = 0; i < count; ++i) {
      const double x = random.real(-0.3, 1) * 2 * shape[3];
      const double y = random.real(-0.3, 1) * 2 * shape[2];
      const double image = random.integer(0, 1) / (quantised ? 8.0 : 1);
      values.insert(values.end(), {image, x, y, x + random.real(-0.1, 2) * shape[3],
                                   y + random.real(-0.1, 2) * shape[2]});
    }
    const TensorInfo regions =
        quantised ? TensorInfo{U16, {count, 5}, {0.125F, 0}} : TensorInfo{type, {count, 5}};
    std::vector inputs{random.tensor(some_layout(features), -128, 255),
                       shuffled(tensor_of(regions, values))};
    if (random.coin()) inputs.push_back(random.tensor({I32, {1}}, count - 1, count + 1));
    return inputs;
  }

  Dims some_size() { return {random.pick({1, 2, 7}), random.pick({1, 3, 7, 19})}; }

  void check_align(DataType type, std::initializer_list<int> channel_counts, int cases,
                   bool maximum = false) {
    for (int i = 0; i < cases; ++i) {
      RoiAlign align{some_size(), 0.5F, random.integer(0, 3), random.coin(), {}, maximum};
      if (!is_float(type) && random.coin()) align.quantization = {0.2F, 20};
      expect_matches_reference(align, some_inputs(type, channel_counts), kTolerance,
                               some_output_layout());
    }
  }

  void check_pool(DataType type, std::initializer_list<int> channel_counts, int cases) {
    for (int i = 0; i < cases; ++i) {
      expect_matches_reference(RoiPool{some_size(), 0.5F}, some_inputs(type, channel_counts),
                               kTolerance, some_output_layout());
    }
  }

  const Tensor ramp =
      tensor_of({F32, {1, 1, 4, 4}}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
};

TEST_P(RoiTest, AlignsARamp) {
  const Tensor region = table(5, {0, 0, 0, 2, 2});
  expect_values(RoiAlign{.size = {2, 2}, .sampling_ratio = 2}, {ramp, region},
                {2.5, 3.5, 6.5, 7.5});
  expect_values(RoiAlign{.size = {2, 2}, .aligned = true}, {ramp, region}, {0, 1, 4, 5});
}

TEST_P(RoiTest, PoolsARamp) {
  expect_values(RoiPool{{2, 2}}, {ramp, table(5, {0, 0, 0, 2, 2})}, {5, 6, 9, 10});
  expect_values(RoiPool{{1, 2}, 0.5F}, {ramp, table(5, {0, 3, 0, 10, 1})}, {7, 0});
}

TEST_P(RoiTest, AlignsAsTheMeanOfSamplesOrTheirLargestTerm) {
  for (int i = 0; i < 80; ++i) {
    const Tensor map = random.tensor({F32, {1, 1, 9, 45}}, -1, random.coin() ? 1 : -0.1);
    const RoiAlign align{some_size(), 1, random.integer(0, 3), random.coin(), {}, random.coin()};
    const Tensor region = table(
        5, {0, random.real(-9, 30), random.real(-3, 6), random.real(9, 55), random.real(2, 12)});
    expect_values(align, {map, region}, align_by_samples(align, map, to_reals(region)));
  }
}

TEST_P(RoiTest, AlignMatchesTheReference) {
  check_align(F32, {1, 3, 4, 5, 16, 67}, 40);
  check_align(F16, {4, 21}, 8);
  check_align(U8, {4, 9, 70}, 12);
  check_align(I8, {1, 3}, 8);
  check_align(F32, {1, 3}, 12, true);
  check_align(U8, {4, 9, 70}, 8, true);
}

TEST_P(RoiTest, PoolMatchesTheReference) {
  check_pool(F32, {1, 3, 4, 5, 67}, 25);
  check_pool(I8, {4, 70}, 8);
  if (on_opencl()) return;  // There, align covers the other types' loads and stores.
  check_pool(F16, {3, 21}, 6);
  check_pool(U8, {2, 17}, 6);
}

TEST_P(RoiTest, TakesManyRegionsOfPlanarFeatures) {
  Tensor regions = random.tensor({F32, {29, 5}}, -2, 19);
  for (std::int64_t i = 0; i < 29; ++i) store_real(regions, {i, 0}, i % 3);
  const std::vector inputs{random.floats({2, 37, 11, 17}), regions, integers({27})};
  const RoiAlign align{.size = {7, 7}, .sampling_ratio = 1};
  if (!on_opencl()) {
    EXPECT_EQ(select(align, inputs).kernel, "resample channels, staged input, staged output");
  }
  expect_matches_reference(align, inputs, kTolerance);
}

TEST_P(RoiTest, RegionsThatSelectNothingGiveZero) {
  const Tensor regions = table(5, {0, 1, 1, 1, 1,   1, 0, 0, 3, 3, -1, 0,  0, 3, 3, NAN, 0, 0,
                                   3, 3, 0, 0, NAN, 3, 3, 0, 9, 9, 12, 12, 0, 0, 0, 3,   3});
  const std::vector inputs{ramp, regions, integers({6})};
  expect_values(RoiAlign{{1, 1}}, inputs, {7.5, 0, 0, 0, 0, 0, 0});
  expect_values(RoiPool{{1, 1}}, inputs, {5, 0, 0, 0, 0, 0, 0});
}

TEST_P(RoiTest, HugeRegionsEnd) {
  const std::vector inputs{
      ramp, table(5, {0, -INFINITY, -1e30, INFINITY, 1e9, 0, INFINITY, 0, INFINITY, 3})};
  expect_values(RoiAlign{{1, 1}}, inputs, {0, 0}, 1e-9);
  expect_values(RoiPool{{1, 1}}, inputs, {15, 0});
  for (int i = 0; i < 10; ++i) {
    const Tensor regions =
        table(5, {0, -random.real(0, 2e6), -random.real(0, 99), random.real(0, 2e6), 1e7});
    expect_matches_reference(RoiAlign{some_size()}, {ramp, regions}, kTolerance);
  }
}

TEST_P(RoiTest, TakesEmptyTensors) {
  expect_values(RoiAlign{{2, 2}}, {ramp, table(5, {})}, {});
  expect_values(RoiPool{{2, 2}}, {ramp, table(5, {})}, {});
  expect_values(RoiAlign{{1, 1}}, {random.floats({1, 1, 0, 4}), table(5, {0, 0, 0, 1, 1})}, {0});
}

TEST_P(RoiTest, PoolKeepsNan) {
  const Tensor map = tensor_of({F32, {1, 1, 1, 6}}, {NAN, 1, 2, NAN, -INFINITY, -INFINITY});
  const Tensor found = run(RoiPool{{1, 3}}, {map, table(5, {0, 0, 0, 5, 0})})[0];
  EXPECT_EQ(relative_error(found, tensor_of(found.info, {NAN, NAN, -INFINITY})), 0);
}

WEFT_ON_EVERY_TARGET(RoiTest);

// Kernels size their memory by these limits.
TEST(RoiTaps, StayWithinTheirLimits) {
  using namespace sampling;
  Random random;
  for (int i = 0; i < 2000; ++i) {
    const int side = i < 4 ? kMaxSide : random.pick({1, 2, 7, 300});
    const int count = random.pick({1, 7, 500});
    const double reach = random.pick<double>({1, 1.0 * side, kMaxSide});
    const auto from = static_cast<float>(random.real(-reach, reach));
    const auto to = static_cast<float>(random.real(-reach, reach));
    const RoiAlign align{.sampling_ratio = random.pick({0, 0, 1, 5}), .aligned = random.coin()};
    const TapLimits limits = roi_tap_limits(side, count, align.sampling_ratio);
    std::vector<Cell> cells(count);
    std::vector<Tap> taps(2 * limits.total);
    if (align.sampling_ratio == 0 && random.coin()) {
      write_roi_taps(RoiPool{}, from, to, side, count, {cells.data(), taps.data()});
    } else {
      write_roi_taps(align, from, to, side, count, {cells.data(), taps.data()});
    }
    ASSERT_LE(cells.back().first + cells.back().count, limits.total) << i;
    ASSERT_LE(std::ranges::max(cells, {}, &Cell::count).count, limits.per_cell) << i;
  }
}

TEST(RoiErrors, NameTheValueFound) {
  const TensorInfo features{F32, {1, 3, 4, 4}};
  const TensorInfo regions{F32, {2, 5}};
  const auto refuses = [](const RoiAlign& op, const std::vector<Operand>& inputs,
                          const char* phrase) {
    EXPECT_TRUE(fails_with([&] { infer(op, inputs); }, {phrase}));
  };
  refuses({}, {features, regions}, "size is []");
  refuses({{2, 2}, 0}, {features, regions}, "spatial_scale is 0");
  refuses({{2, 2}, 1, -1}, {features, regions}, "sampling_ratio is -1");
  refuses({{2, 2}}, {features, TensorInfo{F32, {2, 4}}}, "[2, 4]; expected [2, 5]");
  refuses({{2, 2}}, {TensorInfo{I32, {1, 3, 4, 4}}, regions}, "has type i32");
  refuses({{2, 2}}, {features, regions, TensorInfo{I64, {}}}, "the count has type i64");
}

}  // namespace
}  // namespace weft::test
