#include <cmath>

#include <weft/operators/matmul.hpp>

#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

constexpr double kTolerance = 1e-5;

Epilogue residual_and_relu() { return {true, Elementwise::of(ElementOp::RELU)}; }

Shape stacked(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

class MatMulTest : public KernelTest {
 protected:
  // Both factors, a bias and, if `matmul` takes one, a residual.
  std::vector<Tensor> operands(const MatMul& matmul, const Shape& a, const Shape& b) {
    std::vector<Tensor> inputs{random.floats(a), random.floats(b),
                               random.floats({b[matmul.transpose_b ? -2 : -1]})};
    if (matmul.epilogue.residual) {
      inputs.push_back(
          random.tensor(AnyOperator(MatMul{matmul.transpose_b}).signature(inputs).outputs[0]));
    }
    return inputs;
  }

  // Once with constant weights and once with weights that arrive at run time.
  void check(const MatMul& matmul, const Shape& a, const Shape& b) {
    const std::vector<Tensor> inputs = operands(matmul, a, b);
    expect_matches_reference(matmul, inputs, kTolerance, {{1, 2}});
    expect_matches_reference(matmul, inputs, kTolerance);
  }

  // Batch axes that broadcast to `batch`.
  Shape part_of(const Shape& batch) {
    Shape part = batch.slice(static_cast<int>(random.integer(0, batch.rank()) / 2), batch.rank());
    for (int axis = 0; axis < part.rank(); ++axis) {
      if (random.integer(0, 2) == 0) part[axis] = 1;
    }
    return part;
  }
};

TEST_P(MatMulTest, MultipliesAndAddsTheBias) {
  const Tensor a({2, 2}, std::vector<float>{1, 2, 3, 4});
  const Tensor b({2, 2}, std::vector<float>{1, 10, 100, 1000});
  const Tensor bias({2}, std::vector<float>{0.5, -1});
  EXPECT_EQ(to_reals(run(MatMul{}, {a, b, bias})[0]), (std::vector{201.5, 2009.0, 403.5, 4029.0}));
  EXPECT_EQ(to_reals(run(MatMul{true}, {a, b})[0]), (std::vector{21.0, 2100.0, 43.0, 4300.0}));
}

TEST_P(MatMulTest, OneRowMeetsAVocabulary) {
  expect_matches_reference(MatMul{true}, {random.floats({1, 2}), random.floats({270'001, 2})},
                           kTolerance, {{1}});
}

TEST_P(MatMulTest, RaggedAroundEveryTile) {
  for (std::int64_t rows = 1; rows <= 14; ++rows) {
    for (const std::int64_t columns : {rows, 16 + rows, 4 * rows + 24, 64 + rows}) {
      const MatMul matmul{random.coin(), residual_and_relu()};
      const std::int64_t depth = random.integer(1, 9);
      const Shape b = matmul.transpose_b ? Shape{columns, depth} : Shape{depth, columns};
      expect_matches_reference(matmul, operands(matmul, {rows, depth}, b), kTolerance, {{1, 2}});
    }
  }
}

// Swept, in one pass and in two. On the CPU each matrix is packed just before it is used.
TEST_P(MatMulTest, ABatchOfSmallMatrices) {
  for (const std::int64_t depth : {32, 75, 530}) {
    const MatMul matmul{depth == 75, residual_and_relu()};
    const Shape b = matmul.transpose_b ? Shape{2, 37, depth} : Shape{2, depth, 37};
    expect_matches_reference(matmul, operands(matmul, {2, 18, depth}, b), kTolerance);
  }
}

TEST_P(MatMulTest, BatchesBroadcastWithAnyStrides) {
  for (int round = 0; round < 40; ++round) {
    const MatMul matmul{random.coin(), random.coin() ? residual_and_relu() : Epilogue{}};
    const Shape batch = random.shape(static_cast<int>(random.integer(0, 3)), 1, 3);
    const std::int64_t depth = random.pick({1, 4, 13, 33});
    const std::int64_t columns = random.pick({1, 5, 16, 37});
    std::vector<Tensor> inputs =
        operands(matmul, stacked(part_of(batch), random.pick({1, 2, 7, 19}), depth),
                 matmul.transpose_b ? stacked(part_of(batch), columns, depth)
                                    : stacked(part_of(batch), depth, columns));
    if (random.coin()) inputs.erase(inputs.begin() + 2);
    Offer offer{{}, [&](const TensorInfo& info) { return random.layout(info); }};
    for (int i = 0; i < std::ssize(inputs); ++i) {
      if (random.coin()) inputs[i] = laid_out(inputs[i], random.layout(inputs[i].info));
      if (random.coin()) offer.constants.push_back(i);
    }
    expect_matches_reference(matmul, inputs, kTolerance, offer);
  }
}

TEST_P(MatMulTest, LargerThanOneBlock) {
  check({true, residual_and_relu()}, {7, 2309}, {67, 2309});
  check({}, {401, 11}, {11, 131});
}

TEST_P(MatMulTest, FullyConnectedAtBatchOne) {
  check({true, residual_and_relu()}, {1, 1031}, {263, 1031});
  check({}, {1, 517}, {517, 130});
  check({false, residual_and_relu()}, {2, 1, 19}, {2, 19, 3077});
}

TEST_P(MatMulTest, ZeroInputsCountOnlyAgainstInfiniteWeights) {
  const std::vector<Tensor> inputs = operands(MatMul{true}, {1, 75}, {2101, 75});
  for (float& value : inputs[0].elements<float>()) value = std::max(value, 0.0F);
  inputs[0].elements<float>()[7] = 0;
  expect_matches_reference(MatMul{true}, inputs, kTolerance, {{1, 2}});
  inputs[1].elements<float>()[7] = INFINITY;
  expect_matches_reference(MatMul{true}, inputs, kTolerance, {{1, 2}});
}

TEST_P(MatMulTest, AnyActivation) {
  const MatMul silu{true, {true, Elementwise::of(ElementOp::SILU)}};
  check(silu, {2, 13, 20}, {70, 20});
  check(silu, {1, 9}, {2050, 9});
}

TEST_P(MatMulTest, NanSurvivesTheActivation) {
  const MatMul matmul{true, residual_and_relu()};
  for (const std::int64_t rows : {1, 9}) {
    const std::vector<Tensor> inputs = operands(matmul, {rows, 10}, {21, 10});
    inputs[0].elements<float>()[3] = NAN;
    expect_matches_reference(matmul, inputs, kTolerance, {{1, 2}});
  }
}

TEST_P(MatMulTest, EmptyTensors) {
  check({}, {0, 4}, {4, 5});
  check({}, {3, 4}, {4, 0});
  check({}, {3, 0}, {0, 5});
  check({true}, {1, 0}, {5, 0});
  check({}, {0, 3, 4}, {0, 4, 5});
}

WEFT_ON_EVERY_TARGET(MatMulTest);

TEST(MatMulErrors, NameWhatWasFoundAndWhatWasExpected) {
  const auto rejects = [](std::initializer_list<Shape> shapes,
                          std::initializer_list<std::string> phrases) {
    std::vector<Operand> inputs;
    for (const Shape& shape : shapes) inputs.emplace_back(TensorInfo(DataType::F32, shape));
    return fails_with([&] { infer(MatMul{}, inputs); }, phrases);
  };
  EXPECT_TRUE(rejects({{2, 3}, {4, 5}}, {"has 3 features", "takes 4"}));
  EXPECT_TRUE(rejects({{2, 1, 3}, {3, 3, 5}}, {"[2]", "[3]"}));
  EXPECT_TRUE(rejects({{2, 3}, {3, 5}, {4}}, {"bias", "[4]", "[5]"}));
  EXPECT_TRUE(rejects({{3}, {3, 5}}, {"left matrix"}));
}

}  // namespace
}  // namespace weft::test
