#include <cmath>
#include <cstring>

#include <weft/operators/elementwise.hpp>

#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum ElementOp;

// x sigmoid(gate) - offset / 2: its small operands have work of their own.
Elementwise gated() {
  return {3, {{SIGMOID, 1}, {MUL, 0, 3}, {CONSTANT, 0, 0, 2}, {DIV, 2, 5}, {SUB, 4, 6}}};
}

class ElementwiseTest : public KernelTest {
 protected:
  // `shape` with some axes of extent 1, and some leading ones left out.
  Shape part_of(Shape shape) {
    for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = random.coin() ? 1 : shape[axis];
    return shape.slice(random.coin() ? 0 : random.integer(0, shape.rank()), shape.rank());
  }

  void check_any_layout(const Elementwise& chain, DataType type, const Shape& shape,
                        double tolerance) {
    std::vector<Tensor> inputs;
    for (int i = 0; i < chain.inputs; ++i) {
      const TensorInfo info(type, random.coin() ? shape : part_of(shape));
      inputs.push_back(random.tensor(random.coin() ? info : random.layout(info), -3, 3));
    }
    const auto layout = [&](const TensorInfo& info) {
      return random.coin() ? info : random.layout(info);
    };
    expect_matches_reference(chain, inputs, tolerance, {.output_layout = layout});
  }

  // Any functions that keep values moderate, on any earlier values.
  Elementwise random_chain() {
    Elementwise chain{static_cast<int>(random.integer(1, 6))};
    for (int values = chain.inputs, left = random.integer(0, 32); left > 0; --left, ++values) {
      chain.steps.push_back(
          {random.pick({CONSTANT, NEG, CLAMP, SIGMOID, TANH, ADD, ADD, RELU, MAXIMUM, MINIMUM}),
           static_cast<int>(random.integer(0, values - 1)),
           static_cast<int>(random.integer(std::max(0, values - 3), values - 1)), -0.75F, 2});
    }
    return chain;
  }
};

TEST_P(ElementwiseTest, BroadcastsAnyShapesAndStrides) {
  for (int trial = 0; trial < 60; ++trial) {
    const int rank = trial % 9;
    const Shape shape = random.shape(rank, trial < 9 ? 0 : 1, rank < 3 ? 70 : rank < 5 ? 9 : 3);
    check_any_layout(gated(), F32, shape, 2e-6);
  }
}

TEST_P(ElementwiseTest, TakesPerChannelOperandsInBothLayoutsAsTheyAre) {
  for (const Shape& shape : {Shape{2, 3, 37, 29}, Shape{1, 131, 7, 7}, Shape{2, 1031, 3, 1}}) {
    const Tensor gate = random.floats({shape[0], shape[1], 1, 1});
    const Tensor offset = random.floats({shape[1], 1, 1});
    for (const Tensor& x : {random.floats(shape), channels_last(random.floats(shape))}) {
      const Offer offer{.output_layout = [&](const TensorInfo&) { return x.info; }};
      const Signature taken = select(gated(), {x, gate, offset}, offer).signature;
      EXPECT_TRUE(taken.inputs[0].same_layout(x.info) && taken.outputs[0].same_layout(x.info));
      expect_matches_reference(gated(), {x, gate, offset}, 1e-6, offer);
    }
  }
}

TEST_P(ElementwiseTest, AsksForOneLayoutAmongLargeTensors) {
  const Tensor planar = random.floats({1, 33, 31, 35});
  const std::vector inputs{channels_last(planar), planar, random.floats({33, 31, 35})};
  const Offer offer{.output_layout = &TensorInfo::channels_last};
  const Signature taken = select(gated(), inputs, offer).signature;
  for (const Operand& input : taken.inputs) EXPECT_EQ(input.strides[-3], 1);
  expect_matches_reference(gated(), inputs, 1e-6, offer);
}

TEST_P(ElementwiseTest, RoundsNarrowFloatsOnce) {
  for (const DataType type : {F16, BF16}) {
    for (const Shape& shape : {Shape{67}, Shape{5, 19}, Shape{300, 3}, Shape{3, 1100}}) {
      for (int trial = 0; trial < 3; ++trial) {
        check_any_layout(Elementwise::of(MUL), type, shape, kExact);
      }
    }
  }
}

// Each chain is a program on OpenCL, so there are few there.
TEST_P(ElementwiseTest, EvaluatesAnyChain) {
  for (int trial = 0; trial < (on_opencl() ? 2 : 40); ++trial) {
    check_any_layout(random_chain(), F32, {random.integer(1, 9), random.integer(1, 300)}, 1e-5);
  }
}

TEST_P(ElementwiseTest, PairsOfStepsKeepAValueThatIsReadAgain) {
  const Elementwise pairs{3,
                          {{SUB, 0, 1},
                           {MUL, 3, 2},
                           {MUL, 4, 1},
                           {ADD, 5, 2},
                           {ADD, 6, 0},
                           {RELU, 7},
                           {MUL, 8, 1},
                           {ADD, 9, 2},
                           {MAXIMUM, 10, 9},
                           {SUB, 11, 0},
                           {MUL, 12, 12}}};
  for (int trial = 0; trial < 24; ++trial) check_any_layout(pairs, F32, {3, 83}, 1e-5);
}

TEST_P(ElementwiseTest, AMagnitudeTakesItsAddendOnEitherSide) {
  const Elementwise softsign{2, {{ABS, 0}, {ADD, 1, 2}, {DIV, 0, 3}}};
  for (const Shape& addend : {Shape{3, 83}, Shape{3, 1}}) {
    const std::vector inputs{random.floats({3, 83}), random.tensor({F32, addend}, 1, 2)};
    expect_matches_reference(softsign, inputs, 1e-6);
    expect_matches_reference(Elementwise{2, {{ABS, 0}, {ADD, 2, 1}}}, inputs, 1e-6);
    if (on_opencl()) break;
  }
}

// The CPU multiplies instead where that is exact, and no other step needs the divisor.
TEST_P(ElementwiseTest, DividesByConstants) {
  const std::vector inputs{random.floats({83})};
  expect_matches_reference(Elementwise{1, {{CONSTANT, 0, 0, 4}, {DIV, 0, 1}, {ADD, 2, 1}}}, inputs,
                           1e-6);
  if (on_opencl()) return;
  for (const float divisor : {-0.25F, 3.0F, 8.0F})
    expect_matches_reference(Elementwise{1, {{CONSTANT, 0, 0, divisor}, {DIV, 0, 1}}}, inputs,
                             kExact);
}

// Each function is a program on OpenCL; formula_source_test.cpp builds them all at once.
TEST_P(ElementwiseTest, FunctionsOfTwoKeepNanWhicheverOperandRepeats) {
  const std::vector<double> numbers{-2, 0.5, NAN, 3, -0.25, 7, 1,  -1, 9,
                                    4,  5,   6,   8, -7,    2, -3, NAN};
  const Tensor row = tensor_of({F32, {17}}, numbers);
  const Tensor column = tensor_of({F32, {17, 1}}, numbers);
  for (const ElementOp op : {MAXIMUM, MINIMUM, ADD, SUB, MUL, DIV, POW, FMOD, PRELU}) {
    expect_matches_reference(Elementwise::of(op), {row, column}, 1e-7);
    expect_matches_reference(Elementwise::of(op), {column, row}, 1e-7);
    expect_matches_reference(Elementwise::of(op), {row, random.floats({3, 17})}, 1e-7);
    if (on_opencl()) break;
  }
}

// One result at a time, so that large powers cannot hide the errors of small ones.
TEST_P(ElementwiseTest, PowersAreAccurateAtAnySize) {
  const std::vector inputs{random.tensor({F32, {997}}, 0, 9), random.tensor({F32, {997}}, -30, 30)};
  const std::vector<double> x = to_reals(inputs[0]);
  const std::vector<double> y = to_reals(inputs[1]);
  const std::vector<double> found = to_reals(run(Elementwise::of(POW), inputs).front());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double expected = std::pow(x[i], y[i]);
    if (expected < 1e-37 || expected > 1e38) continue;
    ASSERT_NEAR(found[i] / expected, 1, (on_opencl() ? 16 : 1) * 0x1p-23) << x[i] << ' ' << y[i];
  }
}

TEST_P(ElementwiseTest, HugeAnglesLeaveTheirNeighboursAlone) {
  const Tensor angles = tensor_of({F32, {7}}, {1e-6, 1e30, -0.5, INFINITY, 3e4, -1e9, NAN});
  expect_matches_reference(Elementwise{1, {{SIN}, {COS}, {ADD, 1, 2}}}, {angles}, 1e-6);
}

TEST_P(ElementwiseTest, RefusesDoubles) {
  EXPECT_EQ(select(Elementwise::of(RELU), {random.tensor({F64, {2}})}).refusal,
            "an input has type f64; the kernel takes f32, f16 or bf16");
}

// Large enough to be stored around the caches, in rows of every alignment.
TEST_P(ElementwiseTest, WritesAllOfAHugeResult) {
  const Tensor column = random.floats({3200, 1});
  const Tensor row = random.floats({1001});
  const Tensor sums = run(Elementwise::of(ADD), {column, row})[0];
  std::vector<float> expected;
  const std::span<const float> terms = row.elements<const float>();
  for (const float first : column.elements<float>()) {
    for (const float second : terms) expected.push_back(first + second);
  }
  EXPECT_EQ(std::memcmp(sums.data, expected.data(), sums.info.bytes()), 0);
}

WEFT_ON_EVERY_TARGET(ElementwiseTest);

TEST(Elementwise, NamesItsFunction) {
  const Description scaling = describe(Elementwise{1, {{CONSTANT, 0, 0, 2}, {MUL, 0, 1}}});
  EXPECT_EQ(scaling.type + " " + scaling.parameters, "mul 2");
  EXPECT_EQ(describe(Elementwise::of(CLAMP, 0, 6)).parameters, "0 to 6");
  EXPECT_EQ(describe(Elementwise::of(PRELU)).type, "prelu");
  EXPECT_EQ(describe(gated()).type, "elementwise");
  EXPECT_EQ(describe(gated()).parameters, "sigmoid, mul, 2, div, sub");
}

TEST(Elementwise, NamesWhatIsWrong) {
  const auto inferring = [](const Elementwise& chain, const std::vector<Operand>& inputs) {
    return [=] { infer(chain, inputs); };
  };
  const TensorInfo x(F32, {2, 3});
  const Elementwise sum = Elementwise::of(ADD);
  EXPECT_TRUE(fails_with(inferring(sum, {x}), {"1 inputs", "expected 2"}));
  EXPECT_TRUE(fails_with(inferring(sum, {x, TensorInfo(F32, {2})}), {"[2, 3]", "[2]"}));
  EXPECT_TRUE(fails_with(inferring(sum, {x, TensorInfo(F16, {3})}), {"f16", "expected f32"}));
  EXPECT_TRUE(fails_with(inferring(sum, {TensorInfo(I32, {3}), x}), {"i32", "a float type"}));
  EXPECT_TRUE(fails_with(inferring({1, {{ADD, 0, 1}}}, {x}), {"reads value 1"}));
  EXPECT_TRUE(fails_with(inferring(Elementwise::of(CLAMP, 2, 1), {x}), {"2 and 1"}));
  EXPECT_TRUE(fails_with(inferring({11}, {x}), {"11 inputs", "1 to 10"}));
}

}  // namespace
}  // namespace weft::test
