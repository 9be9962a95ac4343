#include <algorithm>
#include <cmath>

#include <weft/operators/overlap_add.hpp>
#include <weft/operators/pool.hpp>

#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum PoolKind;

class PoolTest : public KernelTest {
 protected:
  // Any windows that fit, some of which hold nothing but padding.
  PoolOptions options_for(const Shape& shape) {
    PoolOptions options{.padding = random.shape(2 * (shape.rank() - 2), 0, 3),
                        .ceil_mode = random.coin(),
                        .count_padding = random.coin()};
    for (int axis = 0; axis + 2 < shape.rank(); ++axis) {
      const std::int64_t dilation = random.pick({1, 1, 2, 3});
      const std::int64_t room =
          shape[axis + 2] + options.padding[axis] + options.padding[axis + shape.rank() - 2];
      const std::int64_t most = shape.rank() == 5 ? 3 : 5;
      options.window.push_back(random.integer(1, std::min((room - 1) / dilation + 1, most)));
      options.stride.push_back(random.pick({1, 1, 2, 2, 3}));
      options.dilation.push_back(dilation);
    }
    return options;
  }

  void check_random(PoolKind kind, DataType type, double tolerance) {
    const int axes = static_cast<int>(random.integer(1, 3));
    const bool wide = random.coin();
    Shape shape{random.integer(1, 2), random.integer(1, wide || axes == 3 ? 5 : 90)};
    for (int axis = 1; axis < axes; ++axis) shape.push_back(random.integer(1, 9 / axes + 2));
    shape.push_back(random.integer(1, wide ? 150 / axes : 7));
    const auto layout = [&](const TensorInfo& info) {
      return random.coin() ? random.layout(info) : wide ? info : info.channels_last();
    };
    const TensorInfo info(type, shape, is_float(type) ? Quantization() : Quantization(0.37F, 11));
    const Tensor x = is_float(type) ? random.tensor(layout(info)) : random.bits(layout(info));
    expect_matches_reference(Pool{kind, options_for(shape)}, {x}, tolerance,
                             {.output_layout = layout});
  }

  void expect_row(const Pool& pool, const std::vector<double>& row,
                  const std::vector<double>& expected) {
    const Tensor found = run(pool, {tensor_of({F32, {1, 1, std::ssize(row)}}, row)})[0];
    EXPECT_LE(relative_error(found, tensor_of({F32, {1, 1, std::ssize(expected)}}, expected)), 2e-7)
        << testing::PrintToString(to_reals(found));
  }
};

TEST_P(PoolTest, MatchesTheReferenceForAnyWindowAndLayout) {
  for (int trial = 0; trial < 25; ++trial) {
    check_random(MAX, F32, kExact);
    check_random(AVERAGE, F32, 1e-6);
    check_random(L2, F32, 1e-6);
  }
}

TEST_P(PoolTest, TakesNarrowTypes) {
  for (int trial = 0; trial < 4; ++trial) {
    for (const DataType type : {F16, BF16, I8, U8}) check_random(MAX, type, kExact);
    for (const PoolKind kind : {AVERAGE, L2}) {
      check_random(kind, F16, 1e-3);
      check_random(kind, BF16, 8e-3);
    }
  }
}

TEST_P(PoolTest, KeepsEitherLayoutOverManyBands) {
  const Tensor planar = random.floats({1, 5, 67, 71});
  for (const Tensor& x : {planar, channels_last(planar)}) {
    const Offer offer{.output_layout = [&](const TensorInfo& info) {
      return info.in_order(x.info.axis_order());
    }};
    for (const Pool& pool : {Pool{MAX, {.window = {3, 3}, .stride = {2, 2}, .padding = {1, 1}}},
                             Pool{L2, {.window = {3, 5}, .padding = {1, 2}}}}) {
      const Signature taken = select(pool, {x}, offer).signature;
      EXPECT_TRUE(taken.inputs[0].same_layout(x.info));
      EXPECT_EQ(taken.outputs[0].axis_order(), x.info.axis_order());
      expect_matches_reference(pool, {x}, 1e-6, offer);
    }
  }
}

TEST_P(PoolTest, CountsPaddingButNeverOverhang) {
  const auto average = [](bool ceil_mode, bool count_padding) {
    return Pool{AVERAGE, {{3}, {2}, {1}, {}, ceil_mode, count_padding}};
  };
  expect_row(average(false, true), {1, 2, 3, 4}, {1, 3});
  expect_row(average(false, false), {1, 2, 3, 4}, {1.5, 3});
  expect_row(average(true, true), {1, 2, 3, 4}, {1, 3, 2});
  expect_row(average(true, false), {1, 2, 3, 4}, {1.5, 3, 4});
  expect_row({AVERAGE, {{7}, {3}, {3}, {}, true, true}}, {1, 2, 3, 4, 5, 6, 7, 8, 9},
             {10.0 / 7, 4, 39.0 / 7, 4});
}

TEST_P(PoolTest, PaddingIsNoElement) {
  expect_row({MAX, {{2}, {2}, {1}}}, {-1, -2}, {-1, -2});
  expect_row({MAX, {{1}, {}, {1}}}, {5}, {-INFINITY, 5, -INFINITY});
  expect_row({AVERAGE, {{1}, {1 << 30}, {1 << 29}}}, {5}, {0, 0});
}

TEST_P(PoolTest, KeepsNanAtEveryPosition) {
  for (int position = 0; position < 19; ++position) {
    const Tensor x = random.floats({1, 19, 3, 19});
    x.elements<float>()[(position * 3 + position % 3) * 19 + position] = NAN;
    for (const Tensor& laid : {x, channels_last(x)}) {
      expect_matches_reference(Pool{MAX, {{3, 3}}}, {laid}, 1e-9);
    }
  }
}

TEST_P(PoolTest, SumsHalvesInFloat32) {
  const Tensor x = random.tensor({F16, {1, 1, 64, 64}}, 32, 32);
  EXPECT_EQ(to_reals(run(Pool{AVERAGE, {{64, 64}}}, {x})[0]), std::vector<double>{32});
}

TEST_P(PoolTest, TakesEmptyTensors) {
  for (const Shape& shape : {Shape{0, 3, 4}, Shape{2, 0, 4}, Shape{2, 3, 0}}) {
    expect_matches_reference(Pool{AVERAGE, {{2}, {}, {1}}}, {random.floats(shape)}, kExact);
  }
}

TEST_P(PoolTest, OverlapAddMatchesTheReference) {
  for (int trial = 0; trial < 30; ++trial) {
    const int axes = trial % 3 + 1;
    const OverlapAdd op{random.shape(axes, 1, 5 - axes), random.shape(axes, 1, 3),
                        random.shape(2 * axes, 0, 1), random.shape(axes, 1, 2),
                        random.shape(axes, 0, 2)};
    const std::int64_t channels = axes == 3 ? 2 : random.pick({1, 3, 16, 85});
    Shape shape{trial == 0 ? 0 : random.integer(1, 2), op.window.product(), channels};
    for (int axis = 0; axis < axes; ++axis) shape.push_back(random.integer(3, axes == 1 ? 90 : 4));
    std::vector inputs{random.tensor(random.layout({F32, shape}))};
    if (random.coin()) inputs.push_back(random.tensor(random.layout({F32, {channels}})));
    expect_matches_reference(op, inputs, 1e-6);
  }
}

WEFT_ON_EVERY_TARGET(PoolTest);

TEST(Pool, NamesWhatIsWrong) {
  const auto inferring = [](const Pool& pool, const Operand& x) {
    return [=] { infer(pool, {&x, 1}); };
  };
  const TensorInfo x(F32, {1, 2, 4, 4});
  EXPECT_TRUE(fails_with(inferring({MAX}, x), {"no size", "2 values"}));
  EXPECT_TRUE(fails_with(inferring({MAX, {{5, 2}}}, x), {"spans 5", "only 4"}));
  EXPECT_TRUE(fails_with(inferring({MAX, {{2, 2}, {0, 1}}}, x), {"stride is [0, 1]"}));
  EXPECT_TRUE(fails_with(inferring({MAX, {{2}}}, TensorInfo(F32, {4})), {"shape [4]"}));
  EXPECT_TRUE(fails_with(inferring({AVERAGE, {{2}}}, TensorInfo(I8, {1, 1, 4})), {"type i8"}));
}

}  // namespace
}  // namespace weft::test
