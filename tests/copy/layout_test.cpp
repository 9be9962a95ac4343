// Copy, reshape, flatten, transpose and concat.
#include <weft/operators/concat.hpp>
#include <weft/operators/copy.hpp>
#include <weft/operators/reshape.hpp>

#include "compute/addressable.hpp"
#include "tests/copy/copy_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using LayoutTest = CopyFamilyTest;

TEST_P(LayoutTest, CopiesBetweenAnyStrides) {
  for (int round = 0; round < 90; ++round) {
    const int rank = round % (kMaxRank + 1);
    const Shape shape = random.shape(rank, round % 10 == 0 ? 0 : 1, rank < 3 ? 70 : 24 / rank);
    check_with_any_strides(Copy{}, {{any_type(), shape}});
  }
}

TEST_P(LayoutTest, CopiesRunsOfEverySize) {
  for (std::int64_t bytes = 1; bytes < 600; bytes += 1 + bytes / 16) {
    const TensorInfo rows = TensorInfo(U8, {9, bytes}).with_strides({bytes + 3, 1});
    expect_matches_reference(Copy{}, {random.bits(rows)}, kExact);
  }
}

TEST_P(LayoutTest, RepeatsAlongZeroStrides) {
  for (const DataType type : kTypes) {
    for (const Strides& strides : {Strides{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, -3}}) {
      const TensorInfo info(type, {3, 19, random.pick<std::int64_t>({2, 5, 37})});
      expect_matches_reference(Copy{}, {random.bits(info.with_strides(strides))}, kExact);
    }
  }
}

TEST_P(LayoutTest, ChangesBetweenPlanesAndPixels) {
  for (const DataType type : kTypes) {
    for (const std::int64_t channels : {2, 3, 4, 5, 8, 17, 67}) {
      for (const std::int64_t pixels : {3, 7, 19, 131}) {
        const TensorInfo info(type, {2, channels, pixels});
        expect_matches_reference(Copy{}, {random.bits(info.channels_last())}, kExact);
        expect_matches_reference(Copy{}, {random.bits(info)}, kExact,
                                 {.output_layout = &TensorInfo::channels_last});
      }
    }
  }
}

TEST_P(LayoutTest, SharesLargeCopiesAmongThreads) {
  for (const Shape& shape :
       {Shape{1, 1, 40'009}, {1, 1, 4'098}, {1, 3, 13'001}, {1, 211, 197}, {151, 2, 131}}) {
    expect_matches_reference(Copy{}, {random.bits(TensorInfo(I64, shape).channels_last())}, kExact);
  }
}

TEST_P(LayoutTest, TransposesNarrowTypesInWholeWords) {
  for (const DataType type : {U8, F16}) {
    expect_matches_reference(Transpose{{0, 2, 1}}, {random.bits({type, {2, 276, 36}})}, kExact);
    expect_matches_reference(Transpose{{0, 2, 1}}, {random.bits({type, {2, 28, 268}})}, kExact);
  }
}

TEST_P(LayoutTest, TransposesPlanesThatLiePagesApart) {
  for (const DataType type : {U8, F16, F32, I64}) {
    for (const std::int64_t channels : {19, 70}) {
      const TensorInfo planes = TensorInfo(type, {channels, 1'111}).with_strides({4'096, 1});
      const auto apart = [&](const TensorInfo& output) {
        return output.with_strides(planes.strides);
      };
      const auto pixels = [](const TensorInfo& output) { return output.in_order({1, 0}); };
      expect_matches_reference(Copy{}, {random.bits(pixels(planes))}, kExact,
                               {.output_layout = apart});
      expect_matches_reference(Copy{}, {random.bits(planes)}, kExact, {.output_layout = pixels});
    }
  }
  const Tensor square = random.bits({F32, {1'024, 256}});
  expect_matches_reference(Transpose{}, {square}, kExact);
  EXPECT_TRUE(on_opencl() || select(Transpose{}, {square}).kernel.ends_with("buffered transposes"));
}

TEST_P(LayoutTest, TransposesBeyondTheCaches) {
  expect_matches_reference(Transpose{}, {random.bits({I64, {131, 12'301}})}, kExact);
}

TEST_P(LayoutTest, TransposesPackedPixelsInStrips) {
  if (on_opencl() || cpu_device(GetParam()).isa != cpu::Isa::AVX2)
    GTEST_SKIP() << "AVX2 has strips";
  for (const DataType type : {U8, F16, F32}) {
    const TensorInfo image(type,
                           {1, 37, (4 << 20) / 37 / static_cast<std::int64_t>(size_of(type)) + 5});
    expect_matches_reference(Copy{}, {random.bits(image.channels_last())}, kExact);
    expect_matches_reference(Copy{}, {random.bits(image)}, kExact,
                             {.output_layout = &TensorInfo::channels_last});
  }
}

TEST_P(LayoutTest, ShufflesBeyondTheSecondCache) {
  const TensorInfo mirrored = TensorInfo(I64, {97, 907, 3}).with_strides({2'730, -3, 1});
  expect_matches_reference(Copy{}, {random.bits(mirrored)}, kExact);
}

TEST_P(LayoutTest, PicksASpecialisedKernel) {
  const auto kernel_from = [&](const TensorInfo& info) {
    return select(Copy{}, {allocate_strided(info)}).kernel;
  };
  EXPECT_TRUE(kernel_from(TensorInfo(F32, {1, 2, 640}).channels_last())
                  .starts_with("copy by de-interleaves"));
  EXPECT_TRUE(
      kernel_from(TensorInfo(F32, {640, 2}).in_order({1, 0})).starts_with("copy by interleaves"));
  EXPECT_TRUE(
      kernel_from(TensorInfo(F32, {40, 50}).in_order({1, 0})).starts_with("copy by transposes"));
}

TEST_P(LayoutTest, RefusesOnlyWhatItsIndicesCannotHold) {
  if (kHas32BitAddresses) GTEST_SKIP() << "no tensor is that large";
  const TensorInfo huge(U8, {2, 1LL << 30});
  const Signature signature{{huge}, {huge}};
  const AnyOperator copy = Copy{};
  if (on_opencl()) {
    EXPECT_EQ(copy.select(signature, *opencl_device(GetParam())).refusal,
              "the output u8[2, 1073741824] has more than 2147483647 elements");
  } else {
    EXPECT_TRUE(copy.select(signature, cpu_device(GetParam())));
  }
}

TEST_P(LayoutTest, ReshapesFromAndToAnyStrides) {
  for (int round = 0; round < 10; ++round) {
    for (const Shape& shape : {Shape{-1}, {6, -1}, {2, 3, 1, 20}, {4, 3, 10}, {2, 3, 2, 2, 5}}) {
      check_with_any_strides(Reshape{shape}, {{any_type(), {6, 1, 4, 5}}});
    }
    check_with_any_strides(Flatten{random.integer(-3, 3)}, {{any_type(), random.shape(3, 0, 9)}});
  }
  EXPECT_EQ(reals(Flatten{}, {channels_last(counting({1, 2, 3}))}), (Reals{0, 1, 2, 3, 4, 5}));
}

TEST_P(LayoutTest, Transposes) {
  EXPECT_EQ(reals(Transpose{}, {counting({2, 3})}), (Reals{0, 3, 1, 4, 2, 5}));
  for (int round = 0; round < 40; ++round) {
    const int rank = 1 + round % kMaxRank;
    const TensorInfo info(any_type(), random.shape(rank, 1, rank < 3 ? 90 : 24 / rank));
    expect_matches_reference(Transpose{random.permutation(rank)}, {random.bits(info)}, kExact);
  }
}

TEST_P(LayoutTest, Concatenates) {
  EXPECT_EQ(reals(Concat{-1}, {counting({2, 1}), counting({2, 2})}), (Reals{0, 0, 1, 1, 2, 3}));
  for (int round = 0; round < 30; ++round) {
    const DataType type = any_type();
    const int rank = 1 + round % 4;
    const Concat concat{random.integer(-rank, rank - 1)};
    Shape shape = random.shape(rank, 1, 7);
    std::vector<TensorInfo> inputs;
    for (std::int64_t left = random.integer(1, 10); left > 0; --left) {
      shape[concat.axis] = random.integer(0, 9);
      inputs.emplace_back(type, shape);
    }
    check_with_any_strides(concat, inputs);
  }
}

TEST_P(LayoutTest, ConcatenatesNarrowInputsInSeveralBands) {
  expect_matches_reference(Concat{1},
                           {random.bits({U8, {1301, 24}}), random.bits({U8, {1301, 29}})}, 0);
}

WEFT_ON_EVERY_TARGET(LayoutTest);

TEST(Reshape, IsAViewUnlessAnAxisStraddlesAGap) {
  const TensorInfo image = TensorInfo(F32, {2, 3, 4, 5}).channels_last();
  EXPECT_EQ((Reshape{{2, 3, -1}}.view(image)->strides), (Strides{60, 1, 3}));
  EXPECT_EQ((Reshape{{2, 3, 2, 10}}.view(image)->strides), (Strides{60, 1, 30, 3}));
  EXPECT_FALSE(Flatten{}.view(image));
  EXPECT_EQ(Flatten{}.view(image.row_major())->strides, (Strides{60, 1}));
  EXPECT_EQ((Transpose{{0, 2, 3, 1}}.view(image)->strides), (Strides{60, 15, 3, 1}));
}

TEST(Layout, CarriesScalesWithTheirAxis) {
  const auto scales = [](int axis) { return Quantization({1, 2, 3}, {4, 5, 6}, axis); };
  const TensorInfo x(I8, {2, 3, 4}, scales(1));
  EXPECT_EQ(output_of(Transpose{{1, 2, 0}}, {x}).quantization, scales(0));
  EXPECT_EQ(output_of(Reshape{{2, 1, 3, 2, 2}}, {x}).quantization, scales(2));
  EXPECT_EQ(output_of(Concat{2}, {x, x}).quantization, scales(1));
  EXPECT_EQ(output_of(Concat{1}, {x, TensorInfo(I8, {2, 1, 4}, {7, 8})}).quantization,
            Quantization({1, 2, 3, 7}, {4, 5, 6, 8}, 1));
  EXPECT_TRUE(refuses(Flatten{}, x, {"scale per index of axis 1"}));
  EXPECT_TRUE(refuses(Reshape{{3, 2, 4}}, x, {"scale per index of axis 1"}));
}

TEST(Layout, NamesMistakes) {
  const TensorInfo x(I8, {2, 3});
  EXPECT_TRUE(refuses(Reshape{{4, -1}}, x, {"[4, -1]", "6 elements"}));
  EXPECT_TRUE(refuses(Reshape{{-1, -1}}, x, {"at most one -1"}));
  EXPECT_TRUE(refuses(Reshape{{-2, -3}}, x, {"at least -1"}));
  EXPECT_TRUE(refuses(Reshape{{0, -1}}, {I8, {0}}, {"beside a 0"}));
  EXPECT_TRUE(refuses(Reshape{{1LL << 40, 1LL << 40}}, x, {"too large"}));
  EXPECT_TRUE(refuses(Flatten{3}, x, {"axis is 3", "-2 to 2"}));
  EXPECT_TRUE(refuses(Transpose{{1, -1}}, x, {"axis 1 twice"}));
  EXPECT_TRUE(refuses(Transpose{{0}}, x, {"[0]", "2 axes"}));
  const auto join = [&](const TensorInfo& other) {
    return [=] { output_of(Concat{0}, {x, other}); };
  };
  EXPECT_TRUE(fails_with(join({I8, {5, 4}}), {"input 1", "[5, 4]", "[5, 3]"}));
  EXPECT_TRUE(fails_with(join({U8, {2, 3}}), {"input 1", "u8", "i8"}));
  EXPECT_TRUE(fails_with(join({I8, {2, 3}, {0.5, 1}}), {"input 1 is quantised otherwise"}));
  EXPECT_TRUE(fails_with([] { output_of(Concat{}, {}); }, {"0 inputs"}));
}

}  // namespace
}  // namespace weft::test
