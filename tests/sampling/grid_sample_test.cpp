#include <cmath>

#include <weft/operators/grid_sample.hpp>

#include "tests/sampling/sampling_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum GridPadding;
using enum Interpolation;

class GridSampleTest : public SamplingTest {
 protected:
  // The points lie on the one row of the image.
  std::vector<Tensor> row_at(const std::vector<double>& row, const std::vector<double>& xs) const {
    std::vector<double> points;
    for (const double x : xs) points.insert(points.end(), {x, 0});
    return {tensor_of({F32, {1, 1, 1, std::ssize(row)}}, row),
            tensor_of({F32, {1, 1, std::ssize(xs), 2}}, points)};
  }

  std::vector<Tensor> some_inputs(DataType type, int axes, std::int64_t channels, double reach) {
    Shape images{random.integer(1, 2), channels};
    Shape grid{images[0]};
    for (int axis = 0; axis < axes; ++axis) {
      images.push_back(random.pick({1, 2, 5, 13}));
      grid.push_back(axis == 0 ? random.pick({1, 7, 19}) : random.integer(1, 3));
    }
    grid.push_back(axes);
    return {random.tensor(some_layout({type, images})),
            random.tensor(random.layout({type, grid}), -reach, reach)};
  }

  void check_random_cases(DataType type, int axes, Interpolation interpolation, int cases) {
    for (int i = 0; i < cases; ++i) {
      const GridSample sample{interpolation, random.pick({ZEROS, BORDER, REFLECTION}),
                              random.coin()};
      // Up to three channels are another OpenCL program.
      const int channels =
          on_opencl() ? random.pick({4, 9, 70}) : random.pick({1, 2, 3, 9, 35, 70});
      const double reach = sample.padding == ZEROS ? 1.2 : 5;
      expect_matches_reference(sample, some_inputs(type, axes, channels, reach),
                               type == F16 ? 1e-3 : 1e-5, some_output_layout());
    }
  }
};

TEST_P(GridSampleTest, PadsBeyondTheImage) {
  const std::vector inputs = row_at({10, 20, 30, 40}, {-1.75, -1, 0, 0.75, 1.5, 3.25});
  expect_values(GridSample{}, inputs, {0, 5, 25, 40, 0, 0});
  expect_values(GridSample{.padding = BORDER}, inputs, {10, 10, 25, 40, 40, 40});
  expect_values(GridSample{.padding = REFLECTION}, inputs, {20, 10, 25, 40, 35, 10});
  expect_values(GridSample{BILINEAR, REFLECTION, true}, inputs,
                {21.25, 10, 25, 36.25, 32.5, 13.75});
}

TEST_P(GridSampleTest, RoundsTiesToEvenAndWeighsByTheCubic) {
  expect_values(GridSample{NEAREST}, row_at({10, 20, 30, 40}, {-0.5, 0, 0.5, 1}), {10, 30, 30, 0});
  expect_values(GridSample{BICUBIC}, row_at({0, 32, 0, 0}, {-0.25, 0, 0.5}), {32, 19, -3});
}

TEST_P(GridSampleTest, ListsTheInnermostAxisFirst) {
  expect_values(GridSample{.align_corners = true},
                {tensor_of({F32, {1, 1, 2, 2, 2}}, {0, 1, 2, 3, 4, 5, 6, 7}),
                 tensor_of({F32, {1, 1, 1, 3, 3}}, {1, -1, -1, -1, 1, -1, -1, 0, 1})},
                {1, 2, 5});
}

TEST_P(GridSampleTest, TakesAnyCoordinates) {
  const Tensor grid = tensor_of({F32, {1, 1, 6, 2}},
                                {NAN, 0, 9, NAN, NAN, -9, INFINITY, 0, 0, -INFINITY, -3e38, 1e10});
  for (const Interpolation interpolation : {BILINEAR, NEAREST, BICUBIC}) {
    for (const GridPadding padding : {ZEROS, BORDER, REFLECTION}) {
      const Tensor ones = random.tensor({F32, {1, padding == BORDER ? 8 : 1, 3, 5}}, 1, 1);
      const std::vector found = to_reals(run(GridSample{interpolation, padding}, {ones, grid})[0]);
      for (std::size_t i = 0; i < found.size(); ++i) {
        EXPECT_TRUE(i % 6 < 3 ? std::isnan(found[i])
                              : std::abs(found[i] - (padding != ZEROS)) < 1e-5)
            << i;
      }
    }
  }
}

TEST_P(GridSampleTest, NonFinitePixelsReachOnlyTheirOwnPoints) {
  expect_values(GridSample{}, row_at({NAN, 2, INFINITY, NAN}, {-3, -0.25, 3}), {0, 2, 0});
}

TEST_P(GridSampleTest, TakesEmptyTensors) {
  expect_values(GridSample{}, {random.floats({1, 2, 3, 3}), random.floats({1, 0, 4, 2})}, {});
  expect_values(GridSample{}, {random.floats({1, 0, 3, 3}), random.floats({1, 4, 4, 2})}, {});
  expect_values(GridSample{}, {random.floats({0, 2, 3, 3}), random.floats({0, 4, 4, 2})}, {});
}

TEST_P(GridSampleTest, MatchesTheReference) {
  for (const Interpolation interpolation : {BILINEAR, NEAREST, BICUBIC}) {
    check_random_cases(F32, 2, interpolation, 15);
  }
  check_random_cases(F32, 3, BICUBIC, 6);
  check_random_cases(F16, 1, BILINEAR, 10);
}

TEST_P(GridSampleTest, SharesImagesAmongThreads) {
  for (const std::int64_t channels : {2, 8}) {
    expect_matches_reference(
        GridSample{},
        {random.floats({3, channels, 9, 9}), random.floats({3, 53, 106 / channels, 2})}, 1e-5);
  }
}

WEFT_ON_EVERY_TARGET(GridSampleTest);

TEST(GridSampleErrors, NameTheValueFound) {
  const auto refuses = [](const TensorInfo& images, const Shape& grid, const char* phrase) {
    const std::vector<Operand> inputs{images, TensorInfo{F32, grid}};
    EXPECT_TRUE(fails_with([&] { infer(GridSample{}, inputs); }, {phrase}));
  };
  refuses({F32, {1, 3, 4, 4}}, {1, 5, 5, 3}, "[1, 5, 5, 3]; expected [1, 5, 5, 2]");
  refuses({F32, {2, 3, 4, 4}}, {1, 5, 5, 2}, "expected [2, 5, 5, 2]");
  refuses({F32, {1, 3, 4, 4}}, {1, 5, 2}, "the grid");
  refuses({F32, {1, 3, 0, 4}}, {1, 5, 5, 2}, "[1, 3, 0, 4]; expected sides from 1");
  refuses({U8, {1, 3, 4, 4}}, {1, 5, 5, 2}, "has type u8");
}

}  // namespace
}  // namespace weft::test
