// Slice, crop and pad.
#include <weft/operators/pad.hpp>
#include <weft/operators/slice.hpp>

#include "tests/copy/copy_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum PadMode;
using BoxTest = CopyFamilyTest;

TEST_P(BoxTest, SlicesAsNumPyDoes) {
  const Tensor x = counting({6});
  EXPECT_EQ(reals(Slice{{1}, {-1}, {2}}, {x}), (Reals{1, 3}));
  EXPECT_EQ(reals(Slice{.step = {-2}}, {x}), (Reals{5, 3, 1}));
  EXPECT_EQ(reals(Slice{{INT64_MAX}, {INT64_MIN}, {-4}}, {x}), (Reals{5, 1}));
  EXPECT_EQ(reals(Slice{.step = {INT64_MIN}}, {x}), Reals{5});
  EXPECT_EQ(reals(Slice{.start = {-9}, .step = {-1}}, {x}), Reals{});
  EXPECT_EQ(reals(Slice{.start = {2}, .axes = {-1}}, {counting({2, 3})}), (Reals{2, 5}));
}

TEST_P(BoxTest, SlicesWithAnyStrides) {
  for (int round = 0; round < 40; ++round) {
    const int rank = 1 + round % 5;
    Slice slice{.axes = random.permutation(rank).slice(0, random.integer(1, rank))};
    for (int i = 0; i < slice.axes.rank(); ++i) {
      slice.step.push_back(random.pick({-3, -1, 1, 1, 2}));
      slice.start.push_back(slice.step[i] > 0 ? random.integer(0, 2) : random.integer(-3, -1));
    }
    check_with_any_strides(slice, {{any_type(), random.shape(rank, 2, 30 / rank)}});
  }
}

TEST_P(BoxTest, StepsAlongRowsOfEveryShape) {
  for (const DataType type : kTypes) {
    for (const std::int64_t step : {-2, -1, 2, 3, 5}) {
      for (const std::int64_t width : {5, 16, 33, 211}) {
        check_in_both_layouts(Slice{.step = {step}, .axes = {2}}, {type, {2, 3, width}});
      }
    }
    check_in_both_layouts(Slice{.step = {-1}, .axes = {1}}, {type, {2, 3, 53}});
    check_in_both_layouts(Slice{.stop = {3}, .axes = {1}}, {type, {2, 4, 53}});
  }
}

TEST_P(BoxTest, CropsBeyondTheImage) {
  const Tensor row = tensor_of({I16, {4}}, {10, 20, 30, 40});
  EXPECT_EQ(reals(Crop{{1}, {4}, {0}, -1}, {row}), (Reals{-1, 40, 30, 20}));
  EXPECT_EQ(reals(Crop{{-1}, {6}, {}, 1e9}, {row}), (Reals{32767, 10, 20, 30, 40, 32767}));
  EXPECT_EQ(reals(Crop{{1LL << 50}, {2}, {}, 7}, {row}), (Reals{7, 7}));
}

TEST_P(BoxTest, CropsAnyBox) {
  for (int round = 0; round < 40; ++round) {
    const int rank = 2 + round % 3;
    const int axes = random.integer(1, rank);
    const Crop crop{random.shape(axes, -3, 4), random.shape(axes, 1, 40 / rank),
                    random.permutation(rank).slice(0, random.integer(0, 2)), 3};
    const TensorInfo info(any_type(), random.shape(rank, 0, 40 / rank));
    check_with_any_strides(crop, {info});
    check_in_both_layouts(crop, info);
  }
}

TEST_P(BoxTest, PadsInEveryMode) {
  const Tensor x = counting({3});
  EXPECT_EQ(reals(Pad{{2}, {1}, CONSTANT, 9}, {x}), (Reals{9, 9, 0, 1, 2, 9}));
  EXPECT_EQ(reals(Pad{{-1}, {1}, CONSTANT, 9}, {x}), (Reals{1, 2, 9}));
  EXPECT_EQ(reals(Pad{{2}, {}, EDGE}, {x}), (Reals{0, 0, 0, 1, 2, 2, 2}));
  EXPECT_EQ(reals(Pad{{2}, {}, REFLECT}, {x}), (Reals{2, 1, 0, 1, 2, 1, 0}));
  EXPECT_EQ(reals(Pad{{2}, {}, SYMMETRIC}, {x}), (Reals{1, 0, 0, 1, 2, 2, 1}));
  EXPECT_EQ(reals(Pad{{4}, {1}, WRAP}, {x}), (Reals{2, 0, 1, 2, 0, 1, 2, 0}));
}

TEST_P(BoxTest, PadsAnyAxes) {
  for (int round = 0; round < 40; ++round) {
    const int rank = 2 + round % 3;
    Pad pad{.mode = static_cast<PadMode>(round % 5), .value = 2.5};
    const TensorInfo info(any_type(), random.shape(rank, 1, 24 / rank));
    for (std::int64_t axis = random.integer(0, rank - 1); axis < rank; ++axis) {
      const bool mirrored = pad.mode == REFLECT || pad.mode == SYMMETRIC;
      const std::int64_t most = mirrored ? info.shape[axis] - (pad.mode == REFLECT) : 18 / rank;
      pad.before.push_back(random.integer(0, most));
      pad.after.push_back(random.integer(0, most));
    }
    check_with_any_strides(pad, {info});
    check_in_both_layouts(pad, info);
  }
}

TEST_P(BoxTest, FillsWideBordersOfEveryType) {
  for (const DataType type : {F32, F16, BF16, F64, I8, U8, I16, U16, I32, U32, I64, U64, BOOL}) {
    check_in_both_layouts(Pad{{3, 5}, {1, 270}, CONSTANT, 100}, {type, {1, 2, 2, 7}});
  }
  check_in_both_layouts(Pad{{1, 1}, {}, CONSTANT, -2}, {I8, {1, 2, 3, 4}, {{1, 1}, {5, 5}, 1}});
}

TEST_P(BoxTest, PadsRowsThatCarryTheirBorders) {
  for (const DataType type : kTypes) {
    for (const PadMode mode : {CONSTANT, EDGE, REFLECT, SYMMETRIC, WRAP}) {
      const Dims after{random.integer(0, 2), random.integer(0, 6)};
      check_in_both_layouts(Pad{{1, random.integer(1, 3)}, after, mode, 9}, {type, {2, 3, 5, 71}});
    }
  }
  check_in_both_layouts(Pad{{2, 2}, {}, WRAP}, {F32, {2, 3, 1, 71}});
  check_in_both_layouts(Pad{{1, 1, 2, 1}, {}, REFLECT}, {F32, {2, 3, 4, 19}});
}

// Tall enough for an OpenCL work-item to step from row to row, and in and out of the borders.
TEST_P(BoxTest, PadsTallImagesOfOddWidth) {
  for (const DataType type : {U8, F16, F32}) {
    for (const PadMode mode : {CONSTANT, EDGE, REFLECT, WRAP}) {
      const Shape shape{1, 3, random.integer(600, 1200), 11};
      check_in_both_layouts(Pad{{random.integer(1, 40), 2}, {3, 2}, mode, 9}, {type, shape});
    }
  }
}

TEST_P(BoxTest, PadsRowsOfEveryShortLength) {
  for (std::int64_t bytes = 8; bytes < 270; bytes += random.integer(1, 4)) {
    const DataType type = any_type();
    const Pad pad{{1, 1}, {0, random.integer(0, 9)}, random.pick({CONSTANT, EDGE}), 77};
    const std::int64_t width = bytes / static_cast<std::int64_t>(size_of(type));
    expect_matches_reference(pad, {random.bits({type, {2, random.integer(1, 4), width}})}, kExact);
  }
}

WEFT_ON_EVERY_TARGET(BoxTest);

TEST(Box, IsAViewWhileItStaysInside) {
  const TensorInfo x(F32, {4, 10});
  const View slice = *Slice{{1, 8}, {3, 0}, {1, -3}}.view(x);
  EXPECT_EQ(slice.strides, (Strides{10, -3}));
  EXPECT_EQ(slice.offset, 18);
  const View crop = *Crop{{1, 2}, {2, 5}, {0}}.view(x);
  EXPECT_EQ(crop.strides, (Strides{-10, 1}));
  EXPECT_EQ(crop.offset, 22);
  EXPECT_FALSE((Crop{{6}, {5}}.view(x)));
}

TEST(Box, TakesTheScalesOfItsChannels) {
  const TensorInfo x(I8, {3, 4}, {{1, 2, 3}, {4, 5, 6}, 0});
  EXPECT_EQ(output_of(Slice{.step = {-2}}, {x}).quantization, Quantization({3, 1}, {6, 4}, 0));
  EXPECT_EQ(output_of(Crop{{1, 2}, {1, 5}}, {x}).quantization, Quantization(2, 5));
  EXPECT_TRUE(refuses(Crop{{1, 0}, {3, 4}}, x, {"scale per index of axis 0"}));
  EXPECT_TRUE(refuses(Crop{{2}, {5}}, x, {"different codes"}));
  EXPECT_TRUE(refuses(Pad{{1}}, x, {"different codes"}));
  EXPECT_TRUE(refuses(Pad{{1, 0}, {}, EDGE}, x, {"scale per index of axis 0"}));
}

TEST(Box, NamesMistakes) {
  const TensorInfo x(F32, {3, 4});
  EXPECT_TRUE(refuses(Slice{.step = {1, 0}}, x, {"step is [1, 0]"}));
  EXPECT_TRUE(refuses(Slice{{0}, {1, 2}}, x, {"start is [0]", "2 values"}));
  EXPECT_TRUE(refuses(Slice{.start = {0, 0}, .axes = {1, -1}}, x, {"axis 1 twice"}));
  EXPECT_TRUE(refuses(Slice{{0, 0, 0}}, x, {"axis is 2"}));
  EXPECT_TRUE(refuses(Crop{{0}, {-1}}, x, {"size is [-1]"}));
  EXPECT_TRUE(refuses(Crop{{0}, {1, 1}}, x, {"equally many"}));
  EXPECT_TRUE(refuses(Crop{{0, 0, 0}, {1, 1, 1}}, x, {"at most the input's 2 axes"}));
  EXPECT_TRUE(refuses(Crop{{INT64_MAX}, {1}}, x, {"start", "at most"}));
  EXPECT_TRUE(refuses(Pad{{4}, {}, REFLECT}, x, {"padded by 4", "reflect", "at most 3"}));
  EXPECT_TRUE(refuses(Pad{{1}, {}, EDGE}, {F32, {0}}, {"at most 0"}));
  EXPECT_TRUE(refuses(Pad{{-1}, {}, WRAP}, x, {"before is [-1]"}));
  EXPECT_TRUE(refuses(Pad{{-3}}, x, {"removes 6", "at most 4"}));
}

}  // namespace
}  // namespace weft::test
