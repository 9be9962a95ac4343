#include <weft/operators/blocks.hpp>

#include "tests/copy/copy_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum BlockOrder;
using BlocksTest = CopyFamilyTest;

TEST_P(BlocksTest, KnowsBothOrdersOfChannels) {
  const Tensor pixel = counting({1, 8, 1, 1});
  const Reals by_depth{0, 2, 4, 6, 1, 3, 5, 7};
  EXPECT_EQ(reals(DepthToSpace{2, DCR}, {pixel}), by_depth);
  EXPECT_EQ(reals(DepthToSpace{2, CRD}, {pixel}), to_reals(pixel));
  EXPECT_EQ(reals(SpaceToDepth{2, DCR}, {tensor_of({F32, {1, 2, 2, 2}}, by_depth)}),
            to_reals(pixel));
}

TEST_P(BlocksTest, CropsAfterScaling) {
  const Tensor x = channels_last(counting({4, 1, 2, 2}));
  EXPECT_EQ(reals(BatchToSpace{{2, 2}, {0, 0, 1, 1}}, {x}), (Reals{0, 4, 1, 8, 12, 9, 2, 6, 3}));
  EXPECT_EQ(reals(BatchToSpace{{2}, {1, 0}}, {tensor_of({F32, {2, 1, 2}}, {0, 2, 1, 3})}),
            (Reals{1, 2, 3}));
}

TEST_P(BlocksTest, ListsHeightFirst) {
  const Tensor image = run(BatchToSpace{{2, 3}}, {counting({6, 1, 1, 1})})[0];
  EXPECT_TRUE(same_bits(image, counting({1, 1, 2, 3})));
}

TEST_P(BlocksTest, TakesTensorFlowsShapes) {
  EXPECT_EQ(reals(SpaceToBatch{.block = {2}, .first_axis = 1}, {counting({1, 4, 2})}),
            (Reals{0, 1, 4, 5, 2, 3, 6, 7}));
}

TEST_P(BlocksTest, PadsWithRealZero) {
  const Tensor row = tensor_of({U8, {1, 1, 3}, {0.5, 100}}, {1, 2, 3});
  EXPECT_EQ(reals(SpaceToBatch{{2}, {1, 0}}, {row}), (Reals{0, 2, 1, 3}));
}

TEST_P(BlocksTest, MovesDepthInBothLayouts) {
  for (const DataType type : kTypes) {
    for (const std::int64_t block : {2, 3, 4}) {
      for (const auto [channels, width] : {std::array{1, 67}, {3, 19}, {12, 4}, {17, 3}}) {
        for (const BlockOrder order : {DCR, CRD}) {
          check_in_both_layouts(DepthToSpace{block, order},
                                {type, {1, channels * block * block, 2, width}});
          check_in_both_layouts(SpaceToDepth{block, order},
                                {type, {1, channels, 2 * block, width * block}});
        }
      }
    }
  }
}

// Whole vectors overhang such pixels, except at the end of a row.
TEST_P(BlocksTest, MovesSmallPixelsInRowsOfAnyLength) {
  for (int round = 0; round < (on_opencl() ? 4 : 24); ++round) {
    const DepthToSpace op{random.integer(2, 4), random.pick({DCR, CRD})};
    const TensorInfo stack(
        random.pick({U8, F16, F32}),
        {1, random.integer(1, 7) * op.block * op.block, 2, random.integer(1, 70)});
    check_in_both_layouts(op, stack);
    check_in_both_layouts(SpaceToDepth{op.block, op.order}, output_of(op, {stack}));
  }
}

TEST_P(BlocksTest, MovesBlocksOfAnySize) {
  for (std::int64_t block = 5; block <= 9; ++block) {
    for (const DataType type : kTypes) {
      const DepthToSpace op{block, random.pick({DCR, CRD})};
      const TensorInfo stack(type, {1, random.integer(1, 3) * block * block, 2, 67});
      check_in_both_layouts(op, stack);
      check_in_both_layouts(SpaceToDepth{op.block, op.order}, output_of(op, {stack}));
    }
  }
}

TEST_P(BlocksTest, MovesDepthWithAnyStrides) {
  for (int round = 0; round < 30; ++round) {
    const int axes = 1 + round % 3;
    const DepthToSpace op{random.integer(1, 7 / axes), random.pick({DCR, CRD})};
    Shape shape = random.shape(2 + axes, round % 10 == 0 ? 0 : 1, 4);
    shape[1] *= Dims::filled(axes, op.block).product();
    const TensorInfo stack(any_type(), shape);
    check_with_any_strides(op, {stack});
    check_with_any_strides(SpaceToDepth{op.block, op.order}, {output_of(op, {stack})});
  }
}

TEST_P(BlocksTest, MovesBatchesWithAnyMargins) {
  for (int round = 0; round < 36; ++round) {
    const int axes = 1 + round % 3;
    BatchToSpace op{random.shape(axes, 1, 6 - axes), Dims::filled(2 * axes, 0),
                    random.integer(1, 2)};
    Shape shape = random.shape(2 + axes, 1, 3);
    shape[0] *= op.block.product();
    for (int i = 0; i < axes; ++i) {
      const std::int64_t whole =
          op.block[i] * (shape[op.first_axis + i] = random.integer(1, 40 >> (axes * 2 - 2)));
      op.crops[i] = random.integer(0, std::min<std::int64_t>(whole, 5));
      op.crops[axes + i] = random.integer(0, std::min<std::int64_t>(whole - op.crops[i], 5));
    }
    const TensorInfo stack(any_type(), shape);
    const TensorInfo image = output_of(op, {stack});
    const SpaceToBatch inverse{op.block, op.crops, op.first_axis};
    check_with_any_strides(op, {stack});
    check_with_any_strides(inverse, {image});
    check_in_both_layouts(op, stack);
    check_in_both_layouts(inverse, image);
  }
}

// Rows of a few tiles, whose ends take in the margins and what the tiles leave over.
TEST_P(BlocksTest, MovesShortRowsWithNarrowMargins) {
  for (int round = 0; round < (on_opencl() ? 3 : 90); ++round) {
    const DataType type = kTypes[round % 3];
    const std::int64_t block = random.integer(2, 4);
    const auto margin = [&] { return random.integer(0, round % 4 * block); };
    const BatchToSpace op{{block}, {margin(), margin()}};
    const std::int64_t width = 32 / size_of(type) * random.integer(1, 5) + random.integer(0, 9);
    const TensorInfo stack(type, {block, 3, width},
                           type == U8 ? Quantization(1, 77) : Quantization());
    expect_matches_reference(op, {random.bits(stack)}, kExact);
    expect_matches_reference(SpaceToBatch{op.block, op.crops},
                             {random.bits(output_of(op, {stack}))}, kExact);
  }
}

TEST_P(BlocksTest, MovesLargeImagesInBands) {
  check_in_both_layouts(SpaceToBatch{{2, 3}, {1, 2}}, {I64, {1, 3, 98, 149}});
}

TEST_P(BlocksTest, MovesTallImagesOfOddWidth) {
  for (const DataType type : {U8, F16, F32}) {
    const TensorInfo stack(type, {6, 1, 541, 13});
    const BatchToSpace op{{2, 3}, {1, 2, 2, 1}};
    check_in_both_layouts(op, stack);
    check_in_both_layouts(SpaceToBatch{op.block, op.crops}, output_of(op, {stack}));
    check_in_both_layouts(DepthToSpace{2, CRD}, {type, {1, 12, 135, 47}});
    check_in_both_layouts(SpaceToDepth{3, DCR}, {type, {1, 2, 411, 93}});
  }
}

TEST_P(BlocksTest, MovesRowsThatCarryTheirBorders) {
  for (const DataType type : {DataType::U8, DataType::F32}) {
    check_in_both_layouts(SpaceToBatch{{2, 2}, {2, 2, 2, 3}}, {type, {1, 5, 6, 71}});
    check_in_both_layouts(SpaceToBatch{{2, 3}, {1, 1}}, {type, {2, 3, 6, 103}});
    check_in_both_layouts(BatchToSpace{{2, 3}, {1, 1}}, {type, {12, 3, 5, 37}});
  }
}

WEFT_ON_EVERY_TARGET(BlocksTest);

TEST(Blocks, NamesMistakes) {
  const TensorInfo x(F32, {4, 6, 5, 4});
  EXPECT_TRUE(refuses(DepthToSpace{2}, x, {"extent 6", "multiple of 4"}));
  EXPECT_TRUE(refuses(DepthToSpace{0}, x, {"block", "at least 1"}));
  EXPECT_TRUE(refuses(DepthToSpace{1LL << 32}, x, {"too large"}));
  EXPECT_TRUE(refuses(DepthToSpace{}, {F32, {4, 4}}, {"[4, 4]", "3 to 5"}));
  EXPECT_TRUE(refuses(SpaceToDepth{2}, x, {"axis 2", "extent 5", "multiple of 2"}));
  EXPECT_TRUE(refuses(BatchToSpace{{2, 3}}, x, {"extent 4", "multiple of 6"}));
  EXPECT_TRUE(refuses(BatchToSpace{{2, 2}, {0, 5}}, x, {"take 10 from axis 3", "8"}));
  EXPECT_TRUE(refuses(BatchToSpace{{2, 2}, {-1, 0}}, x, {"crops is [-1, 0]", "at least 0"}));
  EXPECT_TRUE(refuses(BatchToSpace{{2, 2}, {1, 1, 1}}, x, {"2 or 4 values"}));
  EXPECT_TRUE(refuses(BatchToSpace{{1, 2, 2}}, x, {"within axes 1 to 3"}));
  EXPECT_TRUE(refuses(SpaceToBatch{}, x, {"1 to 3 sides"}));
  EXPECT_TRUE(refuses(SpaceToBatch{{2, 2}, {1, 1}}, x, {"extent 7 when padded"}));
}

TEST(Blocks, KeepsScalesOnlyAlongAxesThatStay) {
  const TensorInfo x(I8, {1, 2, 4, 4}, {{1, 2}, {0, 3}, 1});
  EXPECT_EQ(output_of(SpaceToBatch{{2, 2}}, {x}).quantization, x.quantization);
  EXPECT_TRUE(refuses(SpaceToBatch{{2, 2}, {1, 1}}, x, {"different codes in channels 0 and 1"}));
  EXPECT_TRUE(refuses(SpaceToDepth{}, x, {"scale per index of axis 1"}));
}

}  // namespace
}  // namespace weft::test
