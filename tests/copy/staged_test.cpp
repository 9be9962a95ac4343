// OpenCL's staged tiles. Small groups make tiles of many shapes from small tensors.
#include <weft/operators/blocks.hpp>
#include <weft/operators/concat.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/repeat.hpp>
#include <weft/operators/slice.hpp>

#include "kernels_cl/copy/tile_choice.hpp"
#include "tests/copy/copy_test.hpp"

namespace weft::test {
namespace {

using enum DataType;

class StagedTest : public CopyFamilyTest {
 protected:
  // Gives the input any layout, and the output any order of axes. Counts the cases that are staged.
  void check(const AnyOperator& op, const TensorInfo& info) {
    const Dims order = random.permutation(info.rank());
    const Offer offer{.output_layout = [&](const TensorInfo& y) { return y.in_order(order); }};
    const Tensor x = random.bits(random.coin() ? info.in_order(order) : random.layout(info));
    staged_ += select(op, {x}, offer).kernel == kStaged ? 1 : 0;
    expect_matches_reference(op, {x}, kExact, offer);
  }

  static constexpr std::string_view kStaged = "copy by staged tiles";
  int staged_ = 0;
};

TEST_P(StagedTest, PadsInEveryMode) {
  for (int round = 0; round < 60; ++round) {
    const Pad pad{random.shape(3, 0, 4), random.shape(3, 0, 4), static_cast<PadMode>(round % 5), 7};
    check(pad, {any_type(), {random.integer(5, 7), random.integer(5, 20), random.integer(5, 90)}});
  }
  check(Pad{{700}, {1'300}, PadMode::WRAP}, {U8, {2, 901}});
  check(Pad{{77}, {15'000}, PadMode::WRAP}, {U8, {601}});
  check(Pad{{900, 1}, {}, PadMode::CONSTANT, 7}, {U8, {1, 3}});
  EXPECT_GT(staged_, 30);
}

TEST_P(StagedTest, CropsFlipsAndSteps) {
  for (int round = 0; round < 40; ++round) {
    const TensorInfo info(random.pick({U8, F16}), random.shape(3, 9, 31));
    const Dims flips = random.permutation(3).slice(0, random.integer(0, 2));
    check(Crop{random.shape(3, -5, 9), random.shape(3, 7, 33), flips, 3}, info);
    check(Slice{.step = {random.pick({-3, -1, 2})}, .axes = {random.integer(0, 2)}}, info);
  }
  check(Expand{{57, 9, 23}}, {U8, {57, 1, 23}});
  check(Repeat{{3, 5}}, {U8, {21, 13}});
  EXPECT_GT(staged_, 40);
}

TEST_P(StagedTest, MovesBlocks) {
  for (int round = 0; round < 30; ++round) {
    const std::int64_t block = random.integer(2, 5);
    const BlockOrder order = random.pick({BlockOrder::DCR, BlockOrder::CRD});
    const TensorInfo deep(random.pick({U8, F16}), {1, 3 * block * block, random.integer(3, 9), 23});
    check(DepthToSpace{block, order}, deep);
    check(SpaceToDepth{block, order}, output_of(DepthToSpace{block}, {deep}));

    const BatchToSpace op{{random.integer(1, 3), block}, random.shape(4, 0, 2)};
    const TensorInfo stack(any_type(), {op.block.product(), 3, 7, random.integer(5, 40)});
    check(op, stack);
    check(SpaceToBatch{op.block, op.crops}, output_of(op, {stack}));
  }
  EXPECT_GT(staged_, 60);
}

TEST_P(StagedTest, JoinsLongRuns) {
  const std::vector parts{random.bits({U8, {7, 1'301}}), random.bits({U8, {7, 3}})};
  EXPECT_EQ(select(Concat{1}, parts).kernel, kStaged);
  expect_matches_reference(Concat{1}, parts, kExact);
}

WEFT_ON_TARGETS(StagedTest, testing::Values("opencl_small_groups"));

opencl::Tiling tiles_of_wrap(std::int64_t period, std::int64_t length, std::int64_t unit) {
  const Track wrapped{.stride = 0, .first = 5, .block = period, .stride_in_block = 1};
  return opencl::choose_tiles({{length, {1}, {{{0, length}, wrapped}}}}, unit, 256);
}

TEST(TileChoice, ManyLongPeriodsShareAFewShapes) {
  EXPECT_LE(tiles_of_wrap(9'001, 900'000, 1).shapes.size(), 4U);
}

TEST(TileChoice, APeriodOfGigabytesKeepsLargeTiles) {
  EXPECT_LE(tiles_of_wrap(600'000'001, 600'000'011, 4).tiles.size(), 400'000U);
}

using FullTiles = CopyFamilyTest;

TEST_P(FullTiles, FillLongBatches) {
  const std::vector x{random.bits({U8, {3, 1'203, 341}})};
  const Pad pad{{1, 2}, {}, PadMode::REFLECT};
  EXPECT_EQ(select(pad, x).kernel, "copy by staged tiles");
  expect_matches_reference(pad, x, kExact);
}

WEFT_ON_TARGETS(FullTiles, testing::Values("opencl", "opencl_small_groups"));

}  // namespace
}  // namespace weft::test
