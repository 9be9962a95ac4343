#include <cmath>

#include <weft/operators/batch_norm.hpp>
#include <weft/operators/lrn.hpp>
#include <weft/operators/normalize.hpp>
#include <weft/operators/softmax.hpp>

#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

using enum DataType;

double tolerance_of(DataType type) { return type == F32 ? 2e-6 : type == F16 ? 1e-3 : 8e-3; }

class NormalizeTest : public KernelTest {
 protected:
  // Mostly float32, in any layout, with one long axis.
  Tensor any_tensor(int trial, double magnitude) {
    Shape shape = random.shape(static_cast<int>(random.integer(2, 4)), trial % 10 == 9 ? 0 : 1, 5);
    shape[random.integer(0, shape.rank() - 1)] = random.pick({1, 7, 16, 17, 64, 101});
    const TensorInfo info(trial % 8 == 6 ? F16 : trial % 8 == 7 ? BF16 : F32, shape);
    return random.tensor(random.coin() ? info : random.layout(info), -magnitude, magnitude);
  }
};

TEST_P(NormalizeTest, SoftmaxOnAnyAxisInAnyLayout) {
  for (int trial = 0; trial < 80; ++trial) {
    const Tensor x = any_tensor(trial, random.pick({2, 200}));
    const Softmax softmax{random.integer(-x.info.rank(), x.info.rank() - 1), random.coin()};
    expect_matches_reference(softmax, {x}, tolerance_of(x.info.type));
  }
}

TEST_P(NormalizeTest, SoftmaxOverManyBlocks) {
  expect_matches_reference(Softmax{}, {random.floats({2, 40009})}, 1e-5);
  expect_matches_reference(Softmax{.log = true}, {random.floats({2003, 10})}, 1e-6);
  expect_matches_reference(Softmax{1}, {random.tensor({F16, {2, 5, 2111}})}, 1e-3);
  expect_matches_reference(Softmax{0}, {random.floats({601, 67})}, 2e-6);
}

TEST_P(NormalizeTest, SoftmaxMasksWithMinusInfinityAndSpreadsNan) {
  for (const std::int64_t length : {3, 37}) {
    const Tensor x = random.floats({length + 3, length});
    const std::span<float> values = x.elements<float>();
    for (std::int64_t i = 0; i < length; ++i) {
      values[i * length + i] = NAN;
      values[length * length + i] = -INFINITY;
    }
    values[(length + 1) * length] = INFINITY;
    values.back() = -INFINITY;
    for (const Tensor& laid : {x, laid_out(x, x.info.in_order({1, 0}))}) {
      expect_matches_reference(Softmax{}, {laid}, 1e-6);
      expect_matches_reference(Softmax{.log = true}, {laid}, 1e-6);
      EXPECT_EQ(to_reals(run(Softmax{}, {laid})[0]).back(), 0);
    }
  }
}

TEST_P(NormalizeTest, LrnOfAnySizeInAnyLayout) {
  for (int trial = 0; trial < 48; ++trial) {
    const Tensor x = any_tensor(trial, 10);
    const Lrn lrn{random.pick({1, 2, 3, 4, 5, 40}), 0.3F, random.pick({0.75F, 0.5F, 1.3F}),
                  random.pick({1.0F, 2.5F})};
    expect_matches_reference(lrn, {x}, tolerance_of(x.info.type));
  }
}

TEST_P(NormalizeTest, LrnConfinesNanAndHugeValuesToTheirWindows) {
  const Tensor x = random.tensor({F32, {1, 19, 37, 31}}, -50, 50);
  x.elements<float>()[5000] = NAN;
  x.elements<float>()[7] = 1e15F;
  for (const Tensor& laid : {x, channels_last(x)}) {
    expect_matches_reference(Lrn{}, {laid}, 1e-6);
    expect_matches_reference(Lrn{.beta = 0.6F}, {laid}, 1e-6);
  }
}

TEST_P(NormalizeTest, LrnDividesAlphaByTheWholeSizeAtTheEnds) {
  const TensorInfo info(F32, {1, 3, 1, 1});
  EXPECT_LT(relative_error(run(Lrn{}, {tensor_of(info, {10, 20, 30})})[0],
                           tensor_of(info, {9.795, 19.590, 29.385})),
            2e-5);
}

TEST_P(NormalizeTest, BatchNormInAnyLayout) {
  for (int trial = 0; trial < 24; ++trial) {
    const Tensor x = any_tensor(trial, 5);
    const TensorInfo channels(F32, {x.info.shape[1]});
    const auto parameter = [&] { return random.tensor(random.layout(channels), 0.1, 2); };
    expect_matches_reference(BatchNorm{0.01F},
                             {x, parameter(), parameter(), parameter(), parameter()},
                             tolerance_of(x.info.type), {.constants = {1, 4}});
  }
}

TEST_P(NormalizeTest, NormsOverAnyAxesInAnyLayout) {
  for (int trial = 0; trial < 100; ++trial) {
    std::vector inputs{any_tensor(trial, 3)};
    const TensorInfo x = inputs[0].info;
    const std::int64_t first = random.integer(0, x.rank() - 1);
    const std::int64_t last = random.integer(first, x.rank() - 1);
    // Parameters along a run of axes on either side of the slice's end.
    const std::int64_t from = random.integer(0, x.rank() - 1);
    const std::int64_t to = random.integer(from, from <= last ? last : x.rank() - 1);
    Shape varying = Dims::filled(x.rank(), 1);
    for (std::int64_t axis = from; axis <= to; ++axis) varying[axis] = x.shape[axis];
    for (int i = 0; i < trial % 3; ++i)
      inputs.push_back(random.tensor(random.layout({F32, varying})));
    const Norm norm = random.pick({Norm::STANDARD, Norm::STANDARD, Norm::RMS, Norm::L2});
    expect_matches_reference(Normalize{norm, first, last - x.rank(), 0.1F}, inputs,
                             tolerance_of(x.type));
  }
}

TEST_P(NormalizeTest, LongSlicesFarFromZeroKeepTheirDigits) {
  const Tensor x = random.tensor({F32, {2, 2, 3, 2999}}, 99, 101);
  const Tensor scale = random.floats({2, 3, 1});
  for (const Tensor& laid : {x, laid_out(x, x.info.in_order({0, 3, 1, 2}))}) {
    expect_matches_reference(Normalize{Norm::STANDARD, 2, 3}, {laid, scale, scale}, 2e-5);
    expect_matches_reference(Normalize{Norm::RMS, 3, 3}, {laid}, 2e-6);
  }
  expect_matches_reference(Normalize{Norm::L2, 0, 0}, {random.floats({33, 1100})}, 2e-6);
  expect_matches_reference(Normalize{}, {random.floats({1100, 3}), random.floats({3})}, 1e-5);
}

TEST_P(NormalizeTest, NanStaysInItsSliceAndZerosStayZeros) {
  const TensorInfo info(F32, {3, 2});
  const Tensor x = tensor_of(info, {NAN, 1, 0, 0, 3, -4});
  for (const Tensor& laid : {x, laid_out(x, info.in_order({1, 0}))}) {
    EXPECT_LT(relative_error(run(Normalize{Norm::L2}, {laid})[0],
                             tensor_of(info, {NAN, NAN, 0, 0, 0.6, -0.8})),
              1e-6);
    expect_matches_reference(Normalize{}, {laid}, 1e-6);
  }
}

WEFT_ON_EVERY_TARGET(NormalizeTest);

template <class Op>
std::function<void()> inferring(const Op& op, const std::vector<Operand>& inputs) {
  return [=] { infer(op, inputs); };
}

TEST(Normalize, NamesWhatIsWrong) {
  const TensorInfo x(F32, {2, 3});
  const TensorInfo c(F32, {3});
  EXPECT_TRUE(fails_with(inferring(Softmax{2}, {x}), {"axis is 2", "-2 to 1"}));
  EXPECT_TRUE(fails_with(inferring(Softmax{}, {TensorInfo(I8, {2})}), {"i8", "float"}));
  EXPECT_TRUE(fails_with(inferring(Lrn{.size = 0}, {x}), {"size is 0"}));
  EXPECT_TRUE(fails_with(inferring(Lrn{.bias = -1}, {x}), {"bias -1"}));
  EXPECT_TRUE(fails_with(inferring(Lrn{}, {c}), {"shape [3]"}));
  EXPECT_TRUE(fails_with(inferring(BatchNorm{}, {x, c, c, x, c}), {"the mean", "expected [3]"}));
  EXPECT_TRUE(fails_with(inferring(BatchNorm{-1}, {x, c, c, c, c}), {"epsilon is -1"}));
  EXPECT_TRUE(fails_with(inferring(Normalize{Norm::RMS, 1, 0}, {x}), {"from 1 to 0"}));
  EXPECT_TRUE(fails_with(inferring(Normalize{Norm::RMS, 0, 0}, {x, x}), {"[2, 3]", "axis 0"}));
  EXPECT_TRUE(fails_with(inferring(Normalize{}, {x, c, x}), {"the bias", "expected [3]"}));
}

}  // namespace
}  // namespace weft::test
