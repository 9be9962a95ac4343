// Products whose rows are mostly zeros, as after a ReLU. Where they are not skipped, these tests
// show that the plain product gives the same.
#include <algorithm>
#include <cmath>

#include <weft/operators/matmul.hpp>

#include "tests/dense/conv_fixture.hpp"
#include "tests/support/selections.hpp"

namespace weft::test {
namespace {

class SparseTest : public ConvTest {
 protected:
  static Offer plain(std::vector<int> constants) {
    return {std::move(constants), &TensorInfo::row_major, ConvolutionMethod::GEMM};
  }

  void thin_out(std::span<float> values, double density) {
    for (float& value : values) value = random.real(0, 1) < density ? value : 0;
  }

  std::vector<Tensor> sparse_factors(std::int64_t rows, std::int64_t depth, std::int64_t columns) {
    std::vector<Tensor> factors{random.floats({rows, depth}), random.floats({depth, columns})};
    thin_out(factors[0].elements<float>(), 0.2);
    return factors;
  }
};

TEST_P(SparseTest, EveryWidthGivesThePlainSums) {
  for (std::int64_t columns = 41; columns < 200; columns += 7) {
    const std::int64_t rows = random.integer(16, 24);
    std::vector<Tensor> inputs = sparse_factors(rows, random.integer(48, 150), columns);
    inputs.push_back(random.floats({columns}));
    const MatMul matmul{false, random.coin() ? residual_and_relu() : Epilogue{}};
    if (matmul.epilogue.residual) inputs.push_back(random.floats({rows, columns}));
    expect_matches_reference(matmul, inputs, kTolerance, plain({1}));
    // Weights that arrive at run time are never skipped.
    EXPECT_EQ(to_reals(run(matmul, inputs, plain({1}))[0]),
              to_reals(run(matmul, inputs, plain({}))[0]));
  }
}

// The terms have one sign, so the sum grows and each addition rounds more than the one before. In
// one pass, the worst result would be off by about 2e-6.
TEST_P(SparseTest, LongSumsRoundLittleAndLikeThePlainOnes) {
  std::vector<Tensor> inputs = sparse_factors(20, 8000, 80);
  inputs.push_back(random.floats({80}));
  for (const Tensor& input : inputs) {
    for (float& value : input.elements<float>()) value = std::abs(value);
  }
  expect_matches_reference(MatMul{}, inputs, 5e-7, plain({1}));
  expect_matches_reference(MatMul{}, inputs, 5e-7);
  EXPECT_EQ(to_reals(run(MatMul{}, inputs, plain({1}))[0]),
            to_reals(run(MatMul{}, inputs, plain({}))[0]));
}

TEST_P(SparseTest, WidthsTooNarrowToSkip) {
  for (const std::int64_t columns : {19, 24, 35, 40}) {
    for (const std::int64_t rows : {2, 3, 5, 8, 21}) {
      std::vector<Tensor> inputs = sparse_factors(rows, random.integer(1, 70), columns);
      inputs.push_back(random.floats({columns}));
      inputs.push_back(random.floats({rows, columns}));
      expect_matches_reference(MatMul{false, residual_and_relu()}, inputs, kTolerance, plain({1}));
    }
  }
}

TEST_P(SparseTest, EmptyAndFullRowsAmongSparseOnes) {
  constexpr std::int64_t kDepth = 128;
  const std::vector<Tensor> inputs = sparse_factors(250, kDepth, 80);
  const std::span values = inputs[0].elements<float>();
  std::ranges::fill(values.subspan(3 * kDepth, kDepth), 0.0F);
  std::ranges::fill(values.subspan(5 * kDepth, kDepth), 1.0F);
  std::ranges::fill(values.subspan(160 * kDepth), 0.5F);
  expect_matches_reference(MatMul{false, {false, Elementwise::of(ElementOp::TANH)}}, inputs,
                           kTolerance, plain({1}));
}

// The first-level cache tells whether the core wants its streams prefetched.
TEST_P(SparseTest, OneRowOnEitherCore) {
  cpu::Device device = cpu_device(GetParam());
  const AnyOperator op = MatMul{};
  for (const std::size_t kibibytes : {32, 48}) {
    device.l1_bytes = kibibytes << 10;
    const std::vector<Tensor> inputs = sparse_factors(1, random.integer(90, 130), 2051);
    const Selection selection = op.select(op.signature(inputs, {{1}}), device);
    EXPECT_EQ(selection.kernel, "row product");
    expect_selection_matches(op, selection, inputs, kTolerance, GetParam());
  }
}

TEST_P(SparseTest, NumbersThatAreNotFiniteAreNeverSkipped) {
  constexpr std::int64_t kRows = 20;
  constexpr std::int64_t kSide = 64;
  const auto count_nans = [&](const std::vector<Tensor>& inputs) {
    return std::ranges::count_if(to_reals(run(MatMul{}, inputs, plain({1}))[0]),
                                 [](double value) { return std::isnan(value); });
  };
  const std::vector<Tensor> inputs = sparse_factors(kRows, kSide, kSide);
  const std::span values = inputs[0].elements<float>();
  values[7] = NAN;
  EXPECT_EQ(count_nans(inputs), kSide);

  for (std::int64_t row = 0; row < kRows; ++row) values[row * kSide + 7] = 0;
  inputs[1].elements<float>()[7 * kSide + 50] = INFINITY;
  EXPECT_EQ(count_nans(inputs), kRows);
}

TEST_P(SparseTest, PaddedWindowsInGroups) {
  for (const Conv& conv :
       {Conv{{2, 2}, {1, 1}, {}, 2, residual_and_relu()}, Conv{{}, {3, 3}, {3, 3}, 2}}) {
    const std::vector<Tensor> inputs = operands(conv, {2, 74, 9, 8}, {118, 37, 3, 3});
    thin_out(
        {static_cast<float*>(inputs[0].data), static_cast<std::size_t>(inputs[0].info.count())},
        0.2);
    check(conv, inputs, {{1, 2}, &TensorInfo::channels_last, ConvolutionMethod::GEMM});
  }
}

WEFT_ON_EVERY_CPU(SparseTest);

}  // namespace
}  // namespace weft::test
