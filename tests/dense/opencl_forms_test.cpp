// The OpenCL forms that this machine's device would not choose, and the limits of them all.
#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/operators/pool.hpp>

#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

constexpr double kTolerance = 1e-5;

Epilogue residual_and_clamp() { return {true, Elementwise::of(ElementOp::CLAMP, -1, 2)}; }

class DenseForms : public KernelTest {
 protected:
  // Runs with constant weights and without, on a kernel whose name holds `form`.
  void check(const AnyOperator& op, const std::vector<Tensor>& inputs, const std::string& form,
             double tolerance = kTolerance) {
    const std::string kernel = select(op, inputs).kernel;
    EXPECT_NE(kernel.find(form), std::string::npos) << kernel << " is not " << form;
    expect_matches_reference(op, inputs, tolerance, {{1}});
    expect_matches_reference(op, inputs, tolerance);
  }

  std::vector<Tensor> tensors(std::initializer_list<Shape> shapes, DataType type = DataType::F32) {
    std::vector<Tensor> result;
    for (const Shape& shape : shapes) result.push_back(random.tensor({type, shape}));
    return result;
  }

  void check_narrow_floats(DataType type, const std::string& form, double rounding) {
    std::vector inputs = tensors({{5, 36}, {36, 14}, {14}, {5, 14}}, type);
    inputs[2] = random.floats({14});
    check(MatMul{false, {true}}, inputs, form, rounding);
    // A sum in 16 bits would stall far below this total.
    const Tensor ones = tensor_of({type, {2, 4096}}, std::vector(2 * 4096UL, 1.0));
    EXPECT_EQ(to_reals(run(MatMul{true}, {ones, ones})[0]), std::vector(4, 4096.0));
  }

  std::string largest_tile() const {
    if (GetParam() == "opencl_one_unit") return "staged gemm 128x64";
    return GetParam() == "opencl_mobile" ? "streamed gemm 4x8" : "streamed gemm 6x16";
  }
};

TEST_P(DenseForms, RaggedMatrices) {
  const MatMul matmul{false, residual_and_clamp()};
  check(matmul, tensors({{251, 52}, {52, 61}, {61}, {251, 61}}), largest_tile());
  check(matmul, tensors({{127, 45}, {2, 45, 116}, {2, 127, 116}}), largest_tile());
}

TEST_P(DenseForms, WindowsThatOverhangEverySide) {
  const Conv conv{{1, 2, 1}, {1, 0, 2, 0, 1, 1}, {1, 1, 2}, 2, residual_and_clamp()};
  for (const std::int64_t channels : {3, 4}) {
    check(conv,
          tensors({{2, 2 * channels, 3, 8, 6}, {100, channels, 2, 3, 3}, {100}, {2, 100, 3, 4, 5}}),
          largest_tile());
  }
}

WEFT_ON_TARGETS(DenseForms, testing::Values("opencl_one_unit", "opencl_mobile", "opencl_avx2"));

// Each type and each tile is a program, so the rest runs on one pose.
using MobileDenseForms = DenseForms;

TEST_P(MobileDenseForms, LongReductionsAreSplit) {
  const MatMul matmul{true, residual_and_clamp()};
  check(matmul, tensors({{2, 1, 709}, {2, 21, 709}, {21}, {2, 1, 21}}), "1x4, 10 splits");
  check(Conv{.padding = {1, 1}}, tensors({{1, 59, 2, 3}, {9, 59, 3, 3}, {9}}), "4x8, 8 splits");
  check(Conv{.groups = 5}, tensors({{1, 5, 601}, {5, 1, 599}, {5}}), "window 4x4, 9 splits");
}

TEST_P(MobileDenseForms, DepthwiseWindowsOverhangEverySide) {
  const auto check_depthwise = [&](const Conv& conv, std::vector<Tensor> inputs,
                                   const std::string& kernel, double tolerance) {
    const Offer offer{{1}, &TensorInfo::channels_last};
    inputs[0] = channels_last(inputs[0]);
    EXPECT_EQ(select(conv, inputs, offer).kernel, kernel);
    expect_matches_reference(conv, inputs, tolerance, offer);
  };
  std::vector halves =
      tensors({{2, 48, 26, 21}, {48, 1, 3, 3}, {48}, {2, 48, 9, 22}}, DataType::F16);
  for (const DataType bias : {DataType::F16, DataType::F32}) {
    halves[2] = random.tensor({bias, {48}});
    check_depthwise({{3, 1}, {1, 2, 0, 1}, {}, 48, {.residual = true}}, halves, "depthwise 4x8",
                    1e-3);
  }
  check_depthwise({{1, 2}, {2, 1, 4, 2}, {}, 6}, tensors({{2, 6, 4, 9}, {6, 1, 7, 7}}),
                  "depthwise 1x2", kTolerance);
  check_depthwise({{2, 2}, {1, 0, 1, 2}, {}, 6}, tensors({{2, 24, 37, 39}, {24, 4, 3, 3}, {24}}),
                  "small groups 4x4", kTolerance);
  check_depthwise({{}, {1, 0, 0, 1}, {}, 3}, tensors({{1, 24, 4, 5}, {24, 8, 2, 2}}, DataType::F16),
                  "small groups 1x8", 1e-3);
}

TEST_P(MobileDenseForms, MaxPoolsRunOnTheDepthwiseKernel) {
  const Pool pool{PoolKind::MAX, {{3, 3}, {2, 2}, {1, 0, 0, 1}, {}, true}};
  const Tensor x = channels_last(random.tensor({DataType::F16, {2, 12, 9, 8}}, -2, -1));
  x.elements<Half>()[100] = {0x7e00};
  const Offer offer{{}, &TensorInfo::channels_last};
  EXPECT_EQ(select(pool, {x}, offer).kernel, "max pool 1x4");
  expect_matches_reference(pool, {x}, 1e-9, offer);
}

TEST_P(MobileDenseForms, Bfloat16) { check_narrow_floats(DataType::BF16, "streamed", 8e-3); }

TEST_P(MobileDenseForms, PrimeSizesAgainstWorkGroups) {
  const Tensor a({757, 4}, std::vector(757 * 4UL, 1.0F));
  const Tensor b({4, 33}, std::vector(4 * 33UL, 1.0F));
  EXPECT_EQ(to_reals(run(MatMul{}, {a, b})[0]), std::vector(757 * 33UL, 4.0));
}

TEST_P(MobileDenseForms, SixBatchAxesBroadcast) {
  check(MatMul{}, tensors({{2, 2, 2, 2, 2, 2, 2, 3}, {3, 5}}), "gemm");
  check(MatMul{}, tensors({{2, 1, 2, 1, 2, 1, 2, 3}, {2, 2, 2, 2, 2, 2, 3, 5}}), "gemm");
}

WEFT_ON_TARGETS(MobileDenseForms, testing::Values("opencl_mobile"));

using StagedDenseForms = DenseForms;

TEST_P(StagedDenseForms, Float16) { check_narrow_floats(DataType::F16, "staged", 1e-3); }

WEFT_ON_TARGETS(StagedDenseForms, testing::Values("opencl_one_unit"));

template <class Op>
Selection select_for(const Op& op, std::vector<Operand> inputs, const opencl::Device& device,
                     ConvolutionMethod method = ConvolutionMethod::AUTOMATIC) {
  const std::vector<TensorInfo> outputs = infer(op, inputs);
  return opencl::select(op, {std::move(inputs), outputs, method}, device);
}

TensorInfo floats(const Shape& shape) { return {DataType::F32, shape}; }

TEST(OpenclDense, ReportsTheMethodThatItUses) {
  using enum ConvolutionMethod;
  const auto used = [](std::int64_t groups, ConvolutionMethod asked) {
    const std::vector<Operand> inputs{floats({1, 16, 9, 9}), floats({16, 16 / groups, 3, 3})};
    return select_for(Conv{.groups = groups}, inputs, *opencl_device(), asked)
        .signature.convolution;
  };
  EXPECT_EQ(used(1, AUTOMATIC), GEMM);
  EXPECT_EQ(used(1, WINOGRAD), GEMM);
  EXPECT_EQ(used(1, DIRECT), DIRECT);
  EXPECT_EQ(used(16, AUTOMATIC), DIRECT);
  EXPECT_EQ(used(16, GEMM), GEMM);
}

TEST(OpenclDense, StagesOnlyWithinTheLimitsOfTheDevice) {
  const auto kernel = [](std::size_t items, std::size_t local_bytes) {
    opencl::DeviceInfo info = opencl_device("opencl_one_unit")->info();
    info.max_work_group = items;
    info.local_bytes = local_bytes;
    const auto device = opencl_device()->posing_as(info);
    return select_for(MatMul{}, {floats({512, 64}), floats({64, 512})}, *device).kernel;
  };
  EXPECT_EQ(kernel(128, 32 << 10), "staged gemm 128x64");
  EXPECT_EQ(kernel(64, 32 << 10), "staged gemm 32x32");
  EXPECT_EQ(kernel(128, 24 << 10), "staged gemm 32x32");
  EXPECT_EQ(kernel(32, 32 << 10), "streamed gemm 4x8");
}

TEST(OpenclDense, RefusesWhatItCannotIndexOrStore) {
  const auto refuses = [](const auto& op, const TensorInfo& x, const TensorInfo& weights,
                          const std::string& phrase) {
    const Selection selection = select_for(op, {x, weights}, *opencl_device());
    return fails_with([&] { selection.make_exactly(selection.signature); }, {phrase});
  };
  const TensorInfo doubles{DataType::F64, {2, 2}};
  EXPECT_TRUE(refuses(MatMul{}, doubles, doubles, "f64"));
  EXPECT_TRUE(refuses(MatMul{}, floats({1 << 16, 1}), floats({1, 1 << 16}), "4294967296 elements"));
  EXPECT_TRUE(refuses(MatMul{}, floats({1, 1 << 30}), floats({1 << 30, 1}), "packed form"));
  EXPECT_TRUE(refuses(Conv{{1 << 30}, {1 << 30}}, floats({1, 1, 1}), floats({1, 1, 1}), "padded"));
}

TEST(OpenclDense, AsksForADenseCopyOfWhatLiesTooFarApart) {
  const TensorInfo sparse = floats({2, 8}).with_strides({std::int64_t{1} << 32, 1});
  const Selection selection = select_for(MatMul{}, {sparse, floats({8, 8})}, *opencl_device());
  EXPECT_EQ(selection.signature.inputs[0].strides, (Strides{8, 1}));
}

}  // namespace
}  // namespace weft::test
