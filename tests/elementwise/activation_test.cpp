#include "kernels_neon/elementwise/activation.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include <weft/cpu_target.hpp>

#include "compute/elementwise/evaluate.hpp"
#include "tests/fixtures/random.hpp"

namespace weft::test {
namespace {

using enum ElementOp;

double exactly(const Elementwise& chain, float x) {
  std::vector<double> values{x};
  return evaluate(chain, values);
}

// The distance in units of the last place of `expected`, or of `floor` if that is larger.
double ulps(float found, double expected, double floor) {
  if (std::isnan(expected)) return std::isnan(found) ? 0 : INFINITY;
  if (found == static_cast<float>(expected)) return 0;
  if (!std::isfinite(found) || !std::isfinite(expected)) return INFINITY;
  return std::abs(found - expected) /
         std::ldexp(1, std::ilogb(std::max(std::abs(expected), floor)) - 23);
}

// Armv7's NEON may take a subnormal input or result for zero.
double error_of(const Elementwise& chain, float x, float found, double floor) {
  const double error = ulps(found, exactly(chain, x), floor);
#if defined(__arm__)
  const auto flushed = [](double value) { return std::abs(value) < 0x1p-126 ? 0 * value : value; };
  return std::min(error, ulps(flushed(found), flushed(exactly(chain, flushed(x))), floor));
#else
  return error;
#endif
}

// Floats of every sign and exponent, more of them where the functions bend, and the special ones.
std::vector<float> sweep() {
  std::vector<float> values{0.0F, -0.0F, 1, -1, INFINITY, -INFINITY, NAN};
  for (std::uint64_t bits = 0; bits >> 32 == 0; bits += 400'009) {
    values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  for (int i = -5000; i < 5000; ++i) values.push_back(static_cast<float>(i) * 0.00201F);
  return values;
}

TEST(Activation, FunctionsKeepTheirErrorBounds) {
  struct Bound {
    ElementOp op;
    double ulps;
    double floor = 0x1p-126;
  };
  // Those on `quick_exp` may flush tiny results, and GELU's negative tail is a difference from one.
  const std::vector<Bound> bounds{{ABS, 0},           {NEG, 0},
                                  {RELU, 0},          {CLAMP, 0},
                                  {LEAKY_RELU, 0},    {HARD_SIGMOID, 0},
                                  {HARD_SWISH, 2, 1}, {SQRT, 0},
                                  {EXP, 3},           {LOG, 2},
                                  {ERF, 7},           {TANH, 4},
                                  {ELU, 3},           {SIGMOID, 4, 1e-28},
                                  {SILU, 5, 1e-28},   {SOFTPLUS, 5, 1e-28},
                                  {GELU, 8, 1},       {FLOOR, 0},
                                  {CEIL, 0},          {ROUND, 0},
                                  {SIGN, 0},          {SIN, 2},
                                  {COS, 2},           {TAN, 4},
                                  {ASIN, 4},          {ACOS, 4},
                                  {ATAN, 3},          {SINH, 10},
                                  {COSH, 7},          {ASINH, 4},
                                  {ACOSH, 4},         {ATANH, 4}};
  const std::vector<float> inputs = sweep();
  for (const cpu::Isa isa : cpu::available_isas()) {
    for (const auto& [op, most, floor] : bounds) {
      const Elementwise chain = Elementwise::of(op, 0.25F, 0.5F);
      std::vector<float> found = inputs;
      cpu::Activation(chain, isa).apply(found.data(), 1, 0, std::ssize(found));
      std::pair<double, float> worst;
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        worst = std::max(worst, {error_of(chain, inputs[i], found[i], floor), inputs[i]});
      }
      EXPECT_LE(worst.first, most) << "function " << static_cast<int>(op) << " at " << worst.second
                                   << " on " << to_string(isa);
    }
  }
}

TEST(Activation, WorksInPlaceAndLeavesTheGapsBetweenRows) {
  const Elementwise mish_plus_root_two{
      1, {{SOFTPLUS, 0}, {TANH, 1}, {MUL, 0, 2}, {CONSTANT, 0, 0, 2}, {SQRT, 4}, {ADD, 5, 3}}};
  Random random;
  for (const cpu::Isa isa : cpu::available_isas()) {
    for (const Elementwise& chain : {mish_plus_root_two, Elementwise::of(NEG), Elementwise{}}) {
      for (const std::int64_t columns : {0, 1, 3, 16, 37, 131, 1031}) {
        const std::int64_t rows = random.integer(1, 11);
        const std::int64_t stride = columns + random.integer(0, 1);
        const Tensor before = random.floats({rows * stride});
        const std::span<float> x = before.elements<float>();
        std::vector<float> found(x.begin(), x.end());
        cpu::Activation(chain, isa).apply(found.data(), rows, stride, columns);
        for (std::int64_t i = 0; i < rows * stride; ++i) {
          ASSERT_NEAR(found[i], i % stride < columns ? exactly(chain, x[i]) : x[i], 1e-6);
        }
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
