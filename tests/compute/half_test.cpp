#include "compute/half.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace weft {
namespace {

TEST(Half, KnownValues) {
  EXPECT_EQ(to_float(Half{0x3c00}), 1.0F);
  EXPECT_EQ(to_float(Half{0xc000}), -2.0F);
  EXPECT_EQ(to_float(Half{0x7bff}), 65504.0F);
  EXPECT_EQ(to_float(Half{0x0001}), 0x1p-24F);
  EXPECT_EQ(to_half(65519.0F).bits, 0x7bff);
  EXPECT_EQ(to_half(65520.0F).bits, 0x7c00);
  EXPECT_TRUE(std::isnan(to_float(to_half(NAN))));
}

TEST(Half, EveryNumberRoundTripsAndEveryTieGoesToEven) {
  for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const float value = to_float(Half{bits});
    const float tie = (value + to_float(Half{static_cast<std::uint16_t>(bits + 1)})) / 2;
    ASSERT_EQ(to_half(value).bits, bits);
    ASSERT_EQ(to_half(-value).bits, bits | 0x8000);
    ASSERT_EQ(to_half(tie).bits, bits + bits % 2);
  }
}

TEST(BFloat16, TiesGoToEvenAndNanStays) {
  EXPECT_EQ(to_float(to_bfloat16(0x1.01p0F)), 1.0F);
  EXPECT_EQ(to_float(to_bfloat16(0x1.03p0F)), 0x1.04p0F);
  EXPECT_TRUE(std::isnan(to_float(to_bfloat16(NAN))));
}

}  // namespace
}  // namespace weft
