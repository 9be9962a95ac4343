// The form for matrix units: on the device's own, or else on their model in plain OpenCL.
#include <cfloat>
#include <cmath>

#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>

#include "tests/dense/posed.hpp"

namespace weft::test {
namespace {

constexpr double kTolerance = 1e-6;
const Offer kConstantWeights{{1}, &TensorInfo::channels_last};

class MatrixUnits : public KernelTest {
 protected:
  void check(const AnyOperator& op, const std::vector<Tensor>& inputs, const std::string& form,
             double tolerance = kTolerance, const Offer& offer = {{1}}) {
    const std::string kernel = select(op, inputs, offer).kernel;
    EXPECT_NE(kernel.find(form), std::string::npos) << kernel << " is not " << form;
    EXPECT_TRUE(passes_trial({op, {}, opencl_device(GetParam())}, op.signature(inputs, offer)));
    expect_matches_reference(op, inputs, tolerance, offer);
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

TEST_P(MatrixUnits, LongReductionsAreSplitInOneLaunch) {
  const MatMul matmul{true, {.residual = true}};
  check(matmul, tensors({{2, 9, 3001}, {2, 21, 3001}, {21}, {2, 9, 21}}), "splits");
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
