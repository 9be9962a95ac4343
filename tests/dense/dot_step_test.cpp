// Which instructions a plan multiplies with, and the products in 16-bit floats.
#include <cmath>
#include <cstdlib>

#include <weft/operators/matmul.hpp>
#include <weft/operators/quantized.hpp>
#include <weft/weft.hpp>

#include "tests/dense/conv_fixture.hpp"
#include "tests/support/extensions.hpp"
#include "tests/support/selections.hpp"

namespace weft::test {
namespace {

std::string float_kernel(Precision precision) {
  Signature signature =
      AnyOperator(MatMul{}).signature({Random().floats({2, 8}), Random().floats({8, 2})});
  signature.precision = precision;
  return cpu::select(MatMul{}, signature, {}).kernel;
}

// The meson tests that emulate a processor say what it must pick for int8, float16 and bfloat16.
TEST(DotSteps, AreThoseOfThisProcessor) {
  const Tensor codes = Random().bits({DataType::I8, {8, 8}});
  const Signature signature = AnyOperator(QuantizedMatMul{}).signature({codes, codes});
  const std::string found = cpu::select(QuantizedMatMul{}, signature, {}).kernel + ", " +
                            float_kernel(Precision::F16) + ", " + float_kernel(Precision::BF16);
  if (const char* const expected = std::getenv("WEFT_TEST_DOT_STEPS")) {
    EXPECT_EQ(found, expected);
  }
  EXPECT_EQ(float_kernel(Precision::F32), "gemm");
  EXPECT_EQ(float_kernel(Precision::F16) != "gemm", cpu::Device().has(cpu::Extension::FP16));
  EXPECT_EQ(float_kernel(Precision::BF16) != "gemm", cpu::Device().has(cpu::Extension::BF16));
}

TEST(DotSteps, ThePlanSaysWhetherAProductIsNarrow) {
  Graph graph;
  graph.hints().precision = Precision::BF16;
  graph.output("y", linear(graph.input("x", {2, 8}), Random().floats({4, 8})).named("fc"));
  Session session{compile(graph, GraphContext{{.target = TargetHint::CPU}})};
  const PlanStep step = session.plan().step_of("fc");
  const bool is_narrow = cpu::Device().has(cpu::Extension::BF16);
  EXPECT_EQ(step.kernel.starts_with("gemm by "), is_narrow);
  EXPECT_EQ(step.note, is_narrow ? "" : "computes in f32");
}

class HalfProductTest : public ConvTest {
 protected:
  // Without an extension, the request is for bfloat16 and changes nothing.
  Precision asked() const {
    return GetParam().ends_with("fp16") ? Precision::F16 : Precision::BF16;
  }
  bool is_narrow() const { return GetParam().ends_with("16"); }

  Selection select_narrow(const AnyOperator& op, const std::vector<Tensor>& inputs,
                          const Offer& offer = {}) const {
    Signature signature = op.signature(inputs, offer);
    signature.precision = asked();
    return op.select(signature, cpu_device(GetParam()));
  }

  void check_narrow(const AnyOperator& op, std::vector<Tensor> inputs, const Offer& offer) {
    const Selection selection = select_narrow(op, inputs, offer);
    EXPECT_EQ(selection.signature.precision, is_narrow() ? asked() : Precision::F32);
    EXPECT_EQ(selection.kernel.find(" by ") != std::string::npos, is_narrow());
    const double rounding = asked() == Precision::F16 ? 0x1p-11 : 0x1p-8;
    expect_selection_matches(op, selection, inputs, is_narrow() ? 4 * rounding : kTolerance,
                             GetParam());

    // Products of small integers are exact in any of the types.
    for (Tensor& tensor : inputs) {
      std::vector<double> reals = to_reals(tensor);
      for (double& real : reals) real = std::round(4 * real) + 0.0;
      tensor = laid_out(tensor_of(tensor.info.row_major(), reals), tensor.info);
    }
    expect_selection_matches(op, select_narrow(op, inputs, offer), inputs, 1e-12, GetParam());
  }
};

TEST_P(HalfProductTest, AnyConvolution) {
  for (int round = 0; round < 12; ++round) {
    const std::int64_t groups = random.pick({1, 1, 2});
    const std::int64_t depth = random.pick({8, 9, 17, 32});
    Shape input{1, groups * depth};
    Shape weights{groups * random.pick({3, 8, 12, 21}), depth};
    Conv conv = add_random_window(input, weights);
    conv.groups = groups;
    check_narrow(conv, operands(conv, input, weights),
                 {{1, 2}, &TensorInfo::channels_last, ConvolutionMethod::GEMM});
  }
}

TEST_P(HalfProductTest, AnyMatrices) {
  for (const std::int64_t rows : {1, 2, 3, 5, 13}) {
    for (const std::int64_t columns : {4, 11, 16, 70}) {
      const std::int64_t depth = random.pick({8, 13, 40, 101});
      check_narrow(MatMul{true}, {random.floats({rows, depth}), random.floats({columns, depth})},
                   {.constants = {1}, .convolution = ConvolutionMethod::GEMM});
    }
  }
  check_narrow(MatMul{}, {random.floats({2, 3, 5000}), random.floats({2, 5000, 8})}, {});
}

// Zero weights fill up a step, and an infinity in the next pixel must not meet them.
TEST_P(HalfProductTest, AnInfinityStaysInItsWindows) {
  Tensor x = channels_last(random.floats({1, 9, 1, 4}));
  static_cast<float*>(x.data)[9] = INFINITY;
  const std::vector<Tensor> inputs{x, random.floats({1, 9, 1, 1})};
  const std::vector<double> found =
      to_reals(run_selection(select_narrow(Conv{}, inputs), inputs, GetParam())[0]);
  EXPECT_TRUE(std::isfinite(found[0]) && std::isinf(found[1]) && std::isfinite(found[2]));
}

WEFT_ON_TARGETS(HalfProductTest,
                testing::ValuesIn(cpu_names_with({cpu::Extension::FP16, cpu::Extension::BF16})));

}  // namespace
}  // namespace weft::test
