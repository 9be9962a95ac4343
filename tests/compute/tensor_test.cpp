#include <cmath>

#include <weft/constant.hpp>

#include "compute/host_memory.hpp"
#include "tests/fixtures/layouts.hpp"
#include "tests/fixtures/random.hpp"
#include "tests/support/errors.hpp"

namespace weft::test {
namespace {

TEST(TensorInfo, LayoutsAreStrides) {
  const TensorInfo info{DataType::F32, {2, 3, 4, 5}};
  EXPECT_EQ(info.strides, (Strides{60, 20, 5, 1}));
  EXPECT_EQ(info.channels_last().strides, (Strides{60, 1, 15, 3}));
  EXPECT_EQ(info.channels_last().axis_order(), (Dims{0, 2, 3, 1}));
  EXPECT_TRUE(info.channels_last().is_dense());
  EXPECT_FALSE(info.with_strides({120, 40, 10, 2}).is_dense());
}

TEST(TensorInfo, AnyAxisOrderIsFoundAgain) {
  Random random;
  for (int trial = 0; trial < 200; ++trial) {
    const int rank = static_cast<int>(random.integer(0, kMaxRank));
    const TensorInfo info =
        TensorInfo(DataType::I8, random.shape(rank, 1, 3)).in_order(random.permutation(rank));
    EXPECT_TRUE(info.in_order(info.axis_order()).same_layout(info)) << to_string(info.strides);
  }
}

TEST(TensorInfo, RefusesImpossibleShapes) {
  const std::int64_t huge = std::int64_t{1} << 40;
  EXPECT_TRUE(fails_with([] { return TensorInfo(DataType::F32, {2, -1}); }, {"negative"}));
  EXPECT_TRUE(fails_with([&] { return TensorInfo(DataType::F32, {huge, huge}); }, {"too large"}));
  EXPECT_TRUE(fails_with([] { return Shape::filled(9, 1); }, {"at most 8 axes"}));
  EXPECT_TRUE(fails_with([] { return Quantization(0, 0); }, {"scale is 0"}));
}

TEST(Tensor, QuantisingRoundsToEvenAndSaturates) {
  const Tensor codes = tensor_of({DataType::I8, {5}, {0.5F, 10}}, {0.25, 0.75, 100, -100, NAN});
  const auto found = codes.elements<std::int8_t>();
  EXPECT_EQ(std::vector<int>(found.begin(), found.end()), (std::vector{10, 12, 127, -128, 10}));
}

TEST(Tensor, RelativeErrorSeesEveryNonFiniteDifference) {
  const auto error = [](float found, float wanted) {
    return relative_error(Tensor({2}, std::vector{found, 4.0F}),
                          Tensor({2}, std::vector{wanted, 4.0F}));
  };
  EXPECT_EQ(error(1, 2), 0.25);
  EXPECT_EQ(error(NAN, NAN), 0);
  EXPECT_EQ(error(INFINITY, INFINITY), 0);
  EXPECT_EQ(error(NAN, 1), INFINITY);
  EXPECT_EQ(error(1, INFINITY), INFINITY);
}

TEST(Constant, PacksOncePerFormat) {
  const Constant constant(Tensor({1}, std::vector{1.0F}));
  int packs = 0;
  const auto pack = [&](const Tensor& /*values*/) { return HostMemory(++packs); };
  EXPECT_EQ(constant.packed<HostMemory>("a", pack), constant.packed<HostMemory>("a", pack));
  EXPECT_EQ(constant.packed<HostMemory>("b", pack)->bytes(), 2U);
  EXPECT_EQ(constant.packed_bytes(), 3U);
}

}  // namespace
}  // namespace weft::test
