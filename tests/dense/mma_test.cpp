// The form for matrix units: on the device's own, or else on their model in plain OpenCL.
#include <cfloat>
#include <cmath>
#include <cstring>

#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/weft.hpp>

#include "kernels_cl/runtime/specific_ptx.hpp"
#include "tests/dense/posed.hpp"

namespace weft::test {
namespace {

constexpr double kTolerance = 1e-6;
const Offer kConstantWeights{{1}, &TensorInfo::channels_last};

TEST(EditedPtx, AResidenceBecomesADirectiveOfTheKernel) {
  EXPECT_EQ(opencl::with_residence(")\n.reqntid 128, 1, 1\n{\n//resident 3\n}"),
            ")\n.minnctapersm 3\n.reqntid 128, 1, 1\n{\n//resident 3\n}");
  EXPECT_EQ(opencl::with_residence("another vendor's binary"), "");
}

class MatrixUnits : public KernelTest {
 protected:
  void check(const AnyOperator& op, const std::vector<Tensor>& inputs, const std::string& form,
             double tolerance = kTolerance, const Offer& offer = {{1}}) {
    const std::string kernel = select(op, inputs, offer).kernel;
    EXPECT_NE(kernel.find(form), std::string::npos) << kernel << " is not " << form;
    EXPECT_TRUE(passes_trial({op, {}, opencl_device(GetParam())}, op.signature(inputs, offer)));
    expect_matches_reference(op, inputs, tolerance, offer);
  }

  // The operator with this schedule in place of the chosen one.
  static Posed scheduled(const AnyOperator& op, const std::vector<Tensor>& inputs,
                         const opencl::dense::MmaSchedule& schedule) {
    return {op, op.signature(inputs).outputs, opencl_device(GetParam()), Precision::F32, schedule};
  }

  std::vector<Tensor> tensors(std::initializer_list<Shape> shapes, DataType type = DataType::F32) {
    std::vector<Tensor> result;
    for (const Shape& shape : shapes) result.push_back(random.tensor({type, shape}));
    return result;
  }

  // A product of 20 rows and 24 columns that is deep enough for matrix units.
  std::vector<Tensor> scaled(double x, double weights) {
    return {random.tensor({DataType::F32, {20, 80}}, -x, x),
            random.tensor({DataType::F32, {80, 24}}, -weights, weights)};
  }

  const Epilogue residual_and_clamp_{true, Elementwise::of(ElementOp::CLAMP, -20, 9)};
};

TEST_P(MatrixUnits, RaggedMatrices) {
  check(MatMul{}, tensors({{27, 84}, {84, 24}, {24}}), "split mma");
  check(MatMul{}, tensors({{2, 19, 77}, {2, 77, 29}}), "split mma");
}

TEST_P(MatrixUnits, RowsMayLieInAnyOrder) {
  std::vector inputs = tensors({{3, 9, 84}, {84, 24}, {24}});
  inputs[0] = laid_out(inputs[0], inputs[0].info.in_order({1, 0, 2}));
  const auto laid_out_as = [&](const Dims& order) {
    const AnyOperator product(MatMul{});
    Signature signature = product.signature(inputs, {{1}});
    signature.outputs[0] = signature.outputs[0].in_order(order);
    const Selection selection = product.select(signature, *opencl_device(GetParam()));
    EXPECT_TRUE(selection.kernel.starts_with("split mma")) << selection.kernel;
    return selection.signature.inputs[0].axis_order();
  };
  EXPECT_EQ(laid_out_as({1, 0, 2}), (Dims{1, 0, 2}));
  EXPECT_EQ(laid_out_as({0, 1, 2}), (Dims{0, 1, 2}));
  check(MatMul{}, inputs, "split mma");
}

TEST_P(MatrixUnits, LongReductionsAreSplitInOneLaunch) {
  const MatMul matmul{true, {.residual = true}};
  check(matmul, tensors({{2, 9, 3001}, {2, 21, 3001}, {21}, {2, 9, 21}}), "splits");
}

TEST_P(MatrixUnits, AnyNumberOfSharesRepeatsAndKeepsZerosAndNaN) {
  const std::vector<Tensor> inputs = tensors({{19, 448}, {448, 37}, {37}});
  inputs[0].elements<float>()[100] = NAN;
  inputs[0].elements<float>()[900] = INFINITY;
  std::fill_n(&inputs[0].elements<float>()[5 * 448], 448, -0.0F);  // Not the same as no share.
  for (const int splits : {7, 2, 3, 4}) {
    const Posed op = scheduled(MatMul{}, inputs, {{2, 1, 1, 1, 4, 4, 4}, splits});
    expect_matches_reference(op, inputs, kTolerance, {{1}});
    const Tensor first = run(op, inputs, {{1}})[0];
    const Tensor second = run(op, inputs, {{1}})[0];
    EXPECT_EQ(std::memcmp(first.data, second.data, first.info.bytes()), 0);
  }
}

TEST_P(MatrixUnits, ARunLeavesNoSharesForTheNext) {
  Graph graph;
  const Tensor weights = random.floats({3001, 21});
  const Value y = matmul(graph.input_like("x", {DataType::F32, {9, 3001}}), weights).named("y");
  graph.output("y", y);
  const GraphContext context{
      {.target = TargetHint::OPENCL, .opencl_device = opencl_device(GetParam())}};
  Session session{compile(graph, context)};
  EXPECT_TRUE(session.plan().step_of("y").kernel.ends_with("splits"));
  for (int run = 0; run < 3; ++run) {
    const Tensor x = random.floats({9, 3001});
    session.run({{"x", x}});
    const Tensor expected = AnyOperator(MatMul{}).reference({x, weights})[0];
    EXPECT_LE(relative_error(session.output("y"), expected), kTolerance);
  }
}

TEST_P(MatrixUnits, StripsCrossImagesAndTiles) {
  if (!runs_warpgroups(*opencl_device(GetParam()))) GTEST_SKIP() << "this GPU has no wgmma";
  constexpr auto kStrips = opencl::dense::Feed::STRIPS;
  constexpr std::array<opencl::dense::MmaSchedule, 2> kSchedules{
      {{{8, 1, 1, 4, 1, 9, 4, 1, kStrips}, 2}, {{16, 1, 1, 4, 1, 9, 2, 2, kStrips}}}};
  for (const std::int64_t padding : {0, 1}) {
    const Conv conv{{}, {padding, 1 - padding}, {}, 1, residual_and_clamp_};
    const Shape y{2, 70, 3 + 2 * padding, 11 - 2 * padding};
    const auto inputs = tensors({{2, 96, 5, 11}, {70, 96, 3, 3}, {70}, y}, DataType::F16);
    expect_matches_reference(scheduled(conv, inputs, kSchedules.at(padding)), inputs, 1e-3,
                             kConstantWeights);
  }
}

TEST_P(MatrixUnits, WarpgroupsSplitFloat32AndMeetAnInfinity) {
  if (!runs_warpgroups(*opencl_device(GetParam()))) GTEST_SKIP() << "this GPU has no wgmma";
  using enum opencl::dense::Feed;
  const Conv conv{.padding = {1, 1}};
  const auto inputs = tensors({{2, 32, 5, 9}, {38, 32, 3, 3}, {38}});
  for (const opencl::dense::MmaTile& tile : {opencl::dense::MmaTile{8, 1, 1, 4, 1, 9, 2, 1, STRIPS},
                                             {8, 1, 1, 4, 1, 2, 2, 1, WARPGROUP}}) {
    for (const float odd_one : {1.0F, INFINITY}) {
      inputs[0].elements<float>()[2000] = odd_one;
      expect_matches_reference(scheduled(conv, inputs, {tile, 2}), inputs, kTolerance,
                               kConstantWeights);
    }
  }
}

TEST_P(MatrixUnits, WindowsThatOverhangEverySide) {
  const Conv conv{{2, 1}, {1, 2, 0, 1}, {1, 2}, 2, residual_and_clamp_};
  for (const std::int64_t channels : {15, 16}) {
    auto inputs = tensors(
        {{2, 2 * channels, 22, 12}, {232, channels, 3, 3}, {232}, {2, 232, 11, 11}}, DataType::F16);
    if (channels == 16) inputs[2] = random.floats({232});
    check(conv, inputs, "x128", 1e-3, kConstantWeights);
  }
}

TEST_P(MatrixUnits, SplitOperandsKeepTheRangeOfFloat32) {
  check(MatMul{}, scaled(4 * FLT_MIN, 1e30), "split mma");
  check(MatMul{}, scaled(1e30, 4 * FLT_MIN), "split mma");
  check(MatMul{}, scaled(FLT_MAX, 1e-3), "split mma");
  check(MatMul{}, scaled(1e18, 1e18), "split mma");
  check(MatMul{}, scaled(1e-3, FLT_MAX), "split mma");
}

TEST_P(MatrixUnits, APoseCanKeepFloat32Whole) {
  opencl::DeviceInfo info = opencl_device(GetParam())->info();
  info.splits_float32 = false;
  const AnyOperator product(MatMul{});
  const auto device = opencl_device("opencl")->posing_as(info);
  EXPECT_TRUE(
      product.select(product.signature(scaled(1, 1), {{1}}), *device).kernel.starts_with("staged"));
}

TEST_P(MatrixUnits, TheGemmHintKeepsAProductsOperandsWhole) {
  const Offer offer{{1}, &TensorInfo::row_major, ConvolutionMethod::GEMM};
  EXPECT_TRUE(select(MatMul{}, scaled(1, 1), offer).kernel.starts_with("staged"));
}

TEST_P(MatrixUnits, SplitOperandsKeepInfinitiesAndNaN) {
  for (const int operand : {0, 1}) {
    const std::vector<Tensor> inputs = scaled(1, 1);
    const std::span<float> values = inputs[operand].elements<float>();
    values[3] = INFINITY;
    values[500] = -INFINITY;
    values[1111] = NAN;
    check(MatMul{}, inputs, "split mma");
  }
}

WEFT_ON_TARGETS(MatrixUnits, testing::Values("opencl_mma"));

}  // namespace
}  // namespace weft::test
