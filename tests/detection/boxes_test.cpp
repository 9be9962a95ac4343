// The box transform, prior boxes and top-k.
#include <weft/operators/box_transform.hpp>
#include <weft/operators/prior_boxes.hpp>
#include <weft/operators/top_k.hpp>

#include "compute/addressable.hpp"
#include "tests/detection/scenes.hpp"
#include "tests/support/kernel_test.hpp"
#include "tests/support/reals.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum BoxConvention;

class BoxTransformTest : public KernelTest {
 protected:
  Tensor decode(const BoxTransform& transform, const Reals& box, const Reals& delta) const {
    return run(transform, {floats_of({1, 4}, box), floats_of({1, 4}, delta)})[0];
  }
  void expect_box(const Tensor& found, const Reals& expected) const {
    EXPECT_LE(relative_error(found, floats_of({1, 4}, expected)), 2e-5)
        << testing::PrintToString(to_reals(found));
  }
};
WEFT_ON_EVERY_TARGET(BoxTransformTest);

TEST_P(BoxTransformTest, ZeroDeltasChangeNothingByDefault) {
  EXPECT_EQ(to_reals(decode({}, {1, 2, 3, 4}, {0, 0, 0, 0})), (Reals{1, 2, 3, 4}));
}

TEST_P(BoxTransformTest, FollowsEachPixelConvention) {
  const auto with = [&](BoxConvention convention) {
    return decode({.image = {100, 100}, .convention = convention}, {10, 10, 19, 29},
                  {0.5, 0, 0, 0.5});
  };
  expect_box(with(COMPUTE_LIBRARY), {15, 3.513, 25, 36.487});
  expect_box(with(DETECTRON), {15, 3.513, 24, 35.487});
  expect_box(with(TORCHVISION), {14.5, 3.837, 23.5, 35.163});
}

TEST_P(BoxTransformTest, ScalesClipsAndClamps) {
  const Reals box = {20, 20, 60, 40};
  expect_box(decode({.weights = {10, 5, 1, 1}, .scale = 2}, box, {1, 1, 0, 0}), {12, 12, 32, 22});
  expect_box(decode({.scale = 2, .apply_scale = true}, box, {0, 0, 0, 0}), box);
  expect_box(decode({}, box, {0, 0, 50, -200}), {40 - 1250, 30, 40 + 1250, 30});
  expect_box(decode({.image = {50, 70}}, box, {0, 0, 3, 3}), {0, 0, 70, 50});
  expect_box(decode({.image = {51, 70}, .scale = 2, .convention = DETECTRON}, box, {0, 0, 3, 3}),
             {0, 0, 34, 25});
}

TEST_P(BoxTransformTest, QuantisedBoxesTakeNegativeDeltas) {
  const Tensor boxes = tensor_of({U16, {1, 4}, {0.125F, 0}}, {10, 10, 19, 29});
  const Tensor deltas = tensor_of({U8, {1, 8}, {0.125F, 128}}, {0.5, 0, 0, 0.5, -0.5, 0, 0, 0});
  const BoxTransform transform = {.image = {100, 100}, .convention = COMPUTE_LIBRARY};
  EXPECT_EQ(to_reals(run(transform, {boxes, deltas})[0]),
            (Reals{15, 28 / 8.0, 25, 292 / 8.0, 5, 10, 15, 30}));
}

TEST_P(BoxTransformTest, GrowsByTheExponentialWithinThreeUlp) {
  const Tensor deltas = random.tensor({F32, {1, 4000}}, -60, 80);
  for (int i = 0; i < 4000; i += 4) std::fill_n(deltas.elements<float>().begin() + i, 2, 0);
  const Reals found =
      to_reals(run(BoxTransform{.clip = INFINITY}, {floats_of({1, 4}, {-1, -1, 1, 1}), deltas})[0]);
  for (int i = 2; i < 4000; i += 4) {
    ASSERT_NEAR(found[i] / std::exp(static_cast<double>(deltas.elements<float>()[i])), 1,
                3 * 0x1p-23);
  }
}

TEST_P(BoxTransformTest, NanSpoilsOnlyItsOwnAxis) {
  const BoxTransform transform = {.image = {9, 9}};
  expect_box(decode(transform, {NAN, 2, 3, 4}, {0, 0, 0, 0}), {NAN, 2, NAN, 4});
  expect_box(decode(transform, {1, 2, 3, 4}, {0, 0, 0, NAN}), {1, NAN, 3, NAN});
  const Tensor codes = tensor_of({U16, {1, 4}, {0.125F, 7}}, {1, 2, 3, 4});
  EXPECT_EQ(to_reals(run(transform, {codes, floats_of({1, 4}, {NAN, 0, 0, 0})})[0]),
            (Reals{0, 2, 0, 4}));
}

TEST_P(BoxTransformTest, GivesTheSameBitsAsTheReference) {
  for (int trial = 0; trial < 60; ++trial) {
    const std::int64_t rows = random.pick({0, 1, 2, 7, 37, 263});
    const std::int64_t columns = 4 * random.pick({0, 1, 1, 2, 3, rows > 40 ? 5 : 91});
    const Shape shape =
        random.coin() ? Shape{rows, columns} : Shape{random.integer(0, 3), rows, columns};
    const BoxTransform transform = {
        .weights = random.pick<std::array<float, 4>>({{1, 1, 1, 1}, {10, 7, 0.2F, 5}}),
        .image = random.coin() ? Dims{} : Dims{150, 211},
        .scale = random.pick({1.0F, 1.7F}),
        .apply_scale = random.coin(),
        .convention = random.pick({TORCHVISION, DETECTRON, COMPUTE_LIBRARY}),
        .format = random.pick({BoxFormat::CORNERS, BoxFormat::CENTER_SIZE})};
    const Tensor boxes =
        reals_between(random, box_info(random, {rows, random.integer(4, 5)}), 1, 200);
    const Tensor deltas = reals_between(random, prediction_info(random, shape), -1, 1);
    expect_matches_reference(transform, {boxes, laid_out(deltas, random.layout(deltas.info))},
                             kExact);
  }
}

TEST_P(BoxTransformTest, SharesManyBoxesAmongThreads) {
  expect_matches_reference(
      BoxTransform{}, {crowded_boxes(random, {F32, {97, 4}}, 9), random.floats({2, 97, 4 * 91})},
      kExact);
}

TEST(BoxTransformErrors, NameWhatIsWrong) {
  const auto with = [](const BoxTransform& transform, const TensorInfo& boxes,
                       const Shape& deltas) {
    return [=] { infer(transform, std::vector<Operand>{boxes, TensorInfo(F32, deltas)}); };
  };
  EXPECT_TRUE(fails_with(with({}, {F32, {3, 6}}, {3, 4}), {"[3, 6]", "[R, 4]"}));
  EXPECT_TRUE(fails_with(with({}, {F32, {3, 4}}, {2, 4}), {"[2, 4]", "3 rows"}));
  EXPECT_TRUE(fails_with(with({}, {F32, {3, 4}}, {3, 6}), {"[3, 6]", "4 numbers"}));
  EXPECT_TRUE(fails_with(with({}, {U16, {3, 4}}, {3, 4}), {"u16", "no scale"}));
  EXPECT_TRUE(fails_with(with({.weights = {1, 0, 1, 1}}, {F32, {3, 4}}, {3, 4}), {"weight is 0"}));
  EXPECT_TRUE(fails_with(with({.image = {5}}, {F32, {3, 4}}, {3, 4}), {"image is [5]"}));
}

TEST(BoxTransformErrors, TooManyBoxesAreRefused) {
  if (kHas32BitAddresses) GTEST_SKIP() << "no tensor is that large";
  const TensorInfo boxes(F32, {std::int64_t{1} << 31, 4});
  EXPECT_TRUE(fails_with([&] { cpu::make_function(BoxTransform{}, {{boxes, boxes}, {boxes}}); },
                         {"2147483648", "more than"}));
}

class PriorBoxesTest : public KernelTest {};
WEFT_ON_EVERY_TARGET(PriorBoxesTest);

TEST_P(PriorBoxesTest, ListsSquaresAndThenEachRatioOnce) {
  const PriorBoxes priors = {
      .image = {100, 200}, .min_sizes = {20}, .max_sizes = {80}, .aspect_ratios = {1, 4, 0.25F}};
  Reals expected;
  for (const double x : {0.25, 0.75}) {
    expected.insert(expected.end(),
                    {x, 0.5, 0.1, 0.2, x, 0.5, 0.2, 0.4, x, 0.5, 0.2, 0.1, x, 0.5, 0.05, 0.4});
  }
  EXPECT_LE(
      relative_error(run(priors, {random.floats({1, 3, 1, 2})})[0], floats_of({8, 4}, expected)),
      1e-6);
}

TEST_P(PriorBoxesTest, MatchesTheReference) {
  for (int trial = 0; trial < 20; ++trial) {
    const PriorBoxes priors = {
        .image = {300, 417},
        .min_sizes = {30, 111},
        .max_sizes = random.coin() ? std::vector<float>{60, 400} : std::vector<float>{},
        .aspect_ratios = random.pick<std::vector<float>>({{}, {2}, {2, 3, 0.7F}}),
        .flip = random.coin(),
        .clamp = random.coin(),
        .step = {random.pick({0.0F, 8.0F}), random.pick({0.0F, 11.0F})},
        .offset = random.pick({0.5F, 0.0F}),
        .format = random.pick({BoxFormat::CORNERS, BoxFormat::CENTER_SIZE})};
    expect_matches_reference(
        priors, {random.floats({1, 1, random.integer(0, 7), random.integer(0, 19)})}, 1e-6);
  }
}

TEST(PriorBoxesErrors, NameWhatIsWrong) {
  const auto with = [](const PriorBoxes& priors) {
    return [=] { infer(priors, std::vector<Operand>{TensorInfo(F32, {1, 1, 2, 2})}); };
  };
  EXPECT_TRUE(fails_with(with({.min_sizes = {3}}), {"image is []"}));
  EXPECT_TRUE(fails_with(with({.image = {9, 9}}), {"min_sizes is empty"}));
  EXPECT_TRUE(fails_with(with({.image = {9, 9}, .min_sizes = {3}, .max_sizes = {2}}),
                         {"is 2", "more than 3"}));
}

class TopKTest : public KernelTest {
 protected:
  Reals indices(const TopK& top, const Tensor& x) const { return to_reals(run(top, {x})[1]); }
};
WEFT_ON_EVERY_TARGET(TopKTest);

TEST_P(TopKTest, TiesGoToTheLowestIndexAndNanIsLargest) {
  for (const DataType type : {F32, F16, BF16, F64}) {
    const Tensor x = tensor_of({type, {8}}, {3, -0.0, -NAN, 3, INFINITY, 0, NAN, -INFINITY});
    EXPECT_EQ(indices({.k = 8}, x), (Reals{2, 6, 4, 0, 3, 1, 5, 7}));
    EXPECT_EQ(indices({.k = 8, .largest = false}, x), (Reals{7, 1, 5, 0, 3, 4, 2, 6}));
  }
}

TEST_P(TopKTest, TellsApartIntegersThatRoundToOneDouble) {
  const Tensor x({4},
                 std::vector<std::int64_t>{INT64_MAX - 1, INT64_MIN, INT64_MAX, INT64_MIN + 1});
  EXPECT_EQ(indices({.k = 4}, x), (Reals{2, 0, 3, 1}));
  expect_matches_reference(TopK{.k = 4}, {x}, kExact);
}

TEST_P(TopKTest, MatchesTheReferenceOnAnyTypeAxisAndLayout) {
  for (int trial = 0; trial < 120; ++trial) {
    const int rank = static_cast<int>(random.integer(1, 3));
    const std::int64_t axis = random.integer(-rank, rank - 1);
    Shape shape = random.shape(rank, trial % 20 == 0 ? 0 : 1, rank == 2 ? 19 : 4);
    shape[axis] = random.pick({0, 1, 2, 7, 16, 33, 101, 331});
    const std::int64_t most = random.coin() ? shape[axis] : std::min<std::int64_t>(shape[axis], 4);
    const DataType type =
        random.pick({F32, F32, F16, BF16, F64, I8, U8, I16, U16, I32, U32, I64, U64, BOOL});
    const TensorInfo info = random.layout({type, shape});
    const bool few_values = type != BOOL && random.coin();
    expect_matches_reference(TopK{random.integer(0, most), axis, random.coin()},
                             {few_values ? random.tensor(info, -3, 3) : random.bits(info)}, kExact);
  }
}

TEST_P(TopKTest, CopesWithLongListsInAnyOrder) {
  constexpr int kLength = 17011;
  Reals rows;
  for (int i = 0; i < kLength; ++i) rows.push_back(random.real(-1, 1));
  for (int i = 0; i < kLength; ++i) rows.push_back(i);
  for (int i = 0; i < kLength; ++i) rows.push_back(i == 9001 ? 2 : 1);
  for (int i = 0; i < kLength; ++i) rows.push_back(i % 64 == 5 ? random.real(1, 2) : 0);
  for (const std::int64_t k : {3, 700}) {
    expect_matches_reference(TopK{.k = k}, {floats_of({4, kLength}, rows)}, kExact);
  }
  expect_matches_reference(TopK{.k = 2, .axis = 0}, {random.floats({1201, 5})}, kExact);
}

TEST(TopKErrors, NameWhatIsWrong) {
  const auto with = [](const TopK& top) {
    return [=] { infer(top, std::vector<Operand>{TensorInfo(F32, {2, 3})}); };
  };
  EXPECT_TRUE(fails_with(with({.k = 4}), {"k is 4", "0 to 3"}));
  EXPECT_TRUE(fails_with(with({.k = -1}), {"k is -1"}));
  EXPECT_TRUE(fails_with(with({.axis = 2}), {"axis is 2"}));
}

}  // namespace
}  // namespace weft::test
