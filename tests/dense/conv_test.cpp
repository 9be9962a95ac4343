#include <cmath>

#include <weft/weft.hpp>

#include "tests/dense/conv_fixture.hpp"

namespace weft::test {
namespace {

constexpr std::array kMethods = {ConvolutionMethod::GEMM, ConvolutionMethod::DIRECT,
                                 ConvolutionMethod::WINOGRAD};

TEST_P(ConvTest, CorrelatesWithoutFlippingTheFilter) {
  const Tensor x({1, 1, 2, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
  const Tensor weights({1, 1, 1, 2}, std::vector<float>{1, 10});
  const Tensor bias({1}, std::vector<float>{0.5});
  EXPECT_EQ(to_reals(run(Conv{.padding = {0, 1, 0, 0}}, {x, weights, bias})[0]),
            (std::vector{10.5, 21.5, 32.5, 40.5, 54.5, 65.5}));
}

TEST_P(ConvTest, AddsTheResidualBeforeTheActivation) {
  const Tensor x({1, 1, 1, 2}, std::vector<float>{-3, 3});
  const Tensor weights({1, 1, 1, 1}, std::vector<float>{1});
  const Tensor residual({1, 1, 1, 2}, std::vector<float>{10, -10});
  EXPECT_EQ(to_reals(run(Conv{.epilogue = residual_and_relu()}, {x, weights, residual})[0]),
            (std::vector{7.0, 0.0}));
}

TEST_P(ConvTest, AnyWindowGroupsAndStrides) {
  for (int round = 0; round < 40; ++round) {
    const std::int64_t groups = random.pick({1, 1, 2, 3});
    const std::int64_t depth = random.pick({1, 2, 3, 5, 8, 17});
    Shape input{random.integer(1, 2), groups * depth};
    Shape weights{groups * random.pick({1, 3, 7, 16, 37}), depth};
    Conv conv = add_random_window(input, weights);
    conv.groups = groups;
    check_any_way(conv, input, weights);
  }
}

// Several blocks of rows, which go through all whole panels at once.
TEST_P(ConvTest, ShallowWithManyPixels) {
  check({.epilogue = residual_and_relu()}, {1, 16, 1, 499}, {120, 16, 1, 1});
  check({}, {1, 5, 23, 23}, {64, 5, 1, 1});
  check({{2, 2}, {1, 1}}, {1, 3, 45, 45}, {24, 3, 3, 3});
  check({{}, {1, 1}, {}, 1, residual_and_relu()}, {1, 8, 27, 42}, {72, 8, 3, 3},
        ConvolutionMethod::WINOGRAD);
  check({{2, 2}, {3, 3}}, {1, 3, 40, 41}, {64, 3, 7, 7}, ConvolutionMethod::WINOGRAD);
}

TEST_P(ConvTest, DepthwiseWithAnyWindowAndMultiplier) {
  for (int round = 0; round < 30; ++round) {
    const std::int64_t channels = random.pick({2, 7, 16, 37, 67});
    Shape input{random.integer(1, 2), channels};
    Shape weights{channels * random.pick({1, 1, 1, 2, 3}), 1};
    Conv conv = add_random_window(input, weights);
    conv.groups = channels;
    check_any_way(conv, input, weights);
  }
}

TEST_P(ConvTest, DepthwiseAsMobileNetworksHaveIt) {
  const Epilogue relu6{.activation = Elementwise::of(ElementOp::CLAMP, 0, 6)};
  for (const std::int64_t size : {3, 5}) {
    for (const std::int64_t stride : {1, 2}) {
      const Conv conv{{stride, stride}, {size / 2, size / 2}, {}, 40, relu6};
      check(conv, {1, 40, 13, 29}, {40, 1, size, size});
      check(conv, {2, 40, 7, 7}, {40, 1, size, size});
      check(conv, {1, 40, 5, 4}, {40, 1, size, size});
    }
  }
  check({{1, 1}, {3, 3}, {}, 19, residual_and_relu()}, {1, 19, 5, 16}, {19, 1, 7, 7});
  check({{2, 2}, {0, 0, 1, 1}, {}, 19}, {1, 19, 6, 18}, {19, 1, 3, 3});
  check({{1, 1}, {2, 2}, {}, 19}, {1, 19, 3, 9}, {19, 1, 3, 3});
}

TEST_P(ConvTest, Pointwise) {
  check({.epilogue = residual_and_relu()}, {2, 64, 7, 7}, {136, 64, 1, 1});
  check({.stride = {2, 2}}, {1, 40, 13, 14}, {64, 40, 1, 1});
  check({.epilogue = residual_and_relu()}, {1, 2311, 3, 5}, {70, 2311, 1, 1});
  check({}, {1, 131, 1, 1}, {200, 131, 1, 1});
  check({}, {1, 16, 37, 41}, {24, 16, 1, 1});
}

TEST_P(ConvTest, LongLinesAndFarTaps) {
  check({.padding = {1}}, {1, 5, 1201}, {7, 5, 3});
  check({.padding = {1}, .groups = 67}, {1, 67, 601}, {67, 1, 3});
  check({.padding = {12, 12}, .dilation = {12, 12}}, {1, 8, 15, 9}, {5, 8, 3, 3});
  check({.padding = {9, 4, 11, 4}, .dilation = {4, 4}}, {1, 400, 3, 31}, {5, 400, 3, 3});
  check({.padding = {1, 1}, .dilation = {3, 3}}, {1, 20, 5, 5}, {5, 20, 3, 3},
        ConvolutionMethod::WINOGRAD);
  check({.padding = {4, 4}, .dilation = {3, 3}}, {1, 20, 1, 2}, {5, 20, 3, 3},
        ConvolutionMethod::WINOGRAD);
  check({.stride = {1 << 24, 1}, .padding = {1 << 24, 0}}, {1, 8, 2, 9}, {5, 8, 2, 3});
}

TEST_P(ConvTest, FirstLayersReadEitherLayout) {
  for (const std::int64_t size : {3, 7, 11}) {
    const std::int64_t stride = size == 11 ? 4 : 2;
    const Conv conv{{stride, stride}, {size / 2, size / 2}};
    std::vector<Tensor> inputs = operands(conv, {1, 3, 31, 45}, {24, 3, size, size});
    check(conv, inputs, {{1, 2}, &TensorInfo::channels_last});
    inputs[0] = Tensor::copy_of(inputs[0]);
    check(conv, inputs, {{1, 2}, &TensorInfo::channels_last});
    check(conv, inputs, {{1, 2}});
  }
}

TEST_P(ConvTest, EveryMethodGivesTheSameResult) {
  for (const ConvolutionMethod method : kMethods) {
    const Conv same{.padding = {1, 1}, .epilogue = residual_and_relu()};
    check(same, {1, 32, 14, 14}, {48, 32, 3, 3}, method);
    check(same, {1, 301, 5, 4}, {21, 301, 3, 3}, method);
    check({.padding = {2, 2}, .groups = 2}, {1, 16, 13, 9}, {40, 8, 5, 5}, method);
    check({.padding = {1, 1}, .groups = 19}, {1, 19, 9, 9}, {19, 1, 3, 3}, method);
    check({.stride = {2, 2}, .padding = {1, 1}}, {1, 24, 15, 12}, {24, 24, 3, 3}, method);
  }
}

TEST_P(ConvTest, WinogradOnRaggedMaps) {
  for (int round = 0; round < 16; ++round) {
    const std::int64_t groups = random.pick({1, 1, 2});
    const std::int64_t depth = random.pick({3, 16, 21});
    const std::int64_t size = random.pick({3, 3, 3, 5});
    const std::int64_t dilation = random.pick({1, 1, 2, 5});
    const std::int64_t reach = (size - 1) * dilation + 1;
    const Conv conv{.padding = random.shape(4, 0, 2 * dilation),
                    .dilation = {dilation, dilation},
                    .groups = groups,
                    .epilogue = random.coin() ? residual_and_relu() : Epilogue{}};
    check_any_way(conv,
                  {random.integer(1, 2), groups * depth, reach + random.integer(0, 8),
                   reach + random.integer(0, 20)},
                  {groups * random.pick({5, 16, 35}), depth, size, size},
                  ConvolutionMethod::WINOGRAD);
  }
}

TEST_P(ConvTest, AnyActivationFollowsEveryMethod) {
  const Epilogue silu{true, Elementwise::of(ElementOp::SILU)};
  for (const ConvolutionMethod method : kMethods) {
    check({.padding = {1, 1}, .epilogue = silu}, {2, 9, 10, 7}, {70, 9, 3, 3}, method);
  }
  check({.padding = {1, 1}, .groups = 21, .epilogue = silu}, {1, 21, 6, 11}, {21, 1, 3, 3});
}

TEST_P(ConvTest, NanSurvivesTheActivationAndStaysInItsWindows) {
  const Conv conv{.padding = {1, 1}, .epilogue = {.activation = Elementwise::of(ElementOp::RELU)}};
  const std::vector<Tensor> inputs = operands(conv, {1, 5, 6, 9}, {7, 5, 3, 3});
  inputs[0].elements<float>()[45] = NAN;
  check(conv, inputs, {{1, 2}, &TensorInfo::channels_last, ConvolutionMethod::GEMM});
}

TEST_P(ConvTest, EmptyTensors) {
  for (const ConvolutionMethod method : kMethods) {
    const Conv conv{.padding = {2, 2}};
    check(conv, {0, 4, 5, 5}, {6, 4, 3, 3}, method);
    check(conv, {1, 4, 5, 5}, {0, 4, 3, 3}, method);
    check(conv, {1, 0, 5, 5}, {6, 0, 3, 3}, method);
    check(conv, {1, 4, 0, 5}, {6, 4, 3, 3}, method);
  }
}

WEFT_ON_EVERY_TARGET(ConvTest);

class CpuConvTest : public ConvTest {};

TEST_P(CpuConvTest, UsesTheMethodAskedForWhereItApplies) {
  using enum ConvolutionMethod;
  const auto used = [&](const Conv& conv, const Shape& weights, ConvolutionMethod asked) {
    return select(conv, operands(conv, {1, 64, 28, 28}, weights), {{1, 2}, {}, asked})
        .signature.convolution;
  };
  EXPECT_EQ(used({}, {64, 64, 3, 3}, AUTOMATIC), WINOGRAD);
  EXPECT_EQ(used({}, {64, 64, 3, 3}, GEMM), GEMM);
  EXPECT_EQ(used({}, {64, 64, 3, 3}, DIRECT), GEMM);
  EXPECT_EQ(used({.stride = {2, 2}}, {64, 64, 3, 3}, WINOGRAD), WINOGRAD);
  EXPECT_EQ(used({.stride = {3, 3}}, {64, 64, 3, 3}, WINOGRAD), GEMM);
  EXPECT_EQ(used({.groups = 64}, {64, 1, 3, 3}, AUTOMATIC), DIRECT);
  EXPECT_EQ(used({.groups = 64}, {64, 1, 3, 3}, GEMM), GEMM);
}

TEST_P(CpuConvTest, DepthwiseTakesPlanesAsTheyLie) {
  for (int round = 0; round < 30; ++round) {
    const std::int64_t size = 3 + round % 3 * 2;
    const std::int64_t columns = random.coin() ? size : random.integer(1, 6);
    const std::int64_t channels = random.integer(2, 4);
    const Epilogue silu{false, Elementwise::of(ElementOp::SILU)};
    const Conv conv{{size < 7 ? random.integer(1, 2) : 1, random.integer(1, 2)},
                    random.shape(4, 0, 4),
                    {},
                    channels,
                    random.coin() ? residual_and_relu() : silu};
    const bool has_several_bands = round % 10 == 0;
    std::vector<Tensor> inputs = operands(
        conv,
        {random.integer(1, 2), channels, size + (has_several_bands ? 40 : random.integer(0, 16)),
         has_several_bands ? 301 : columns + random.integer(96, 130)},
        {channels, 1, size, columns});
    for (Tensor& input : inputs) input = Tensor::copy_of(input);
    const Offer offer = random.coin() ? Offer{{1, 2}} : Offer{};
    EXPECT_EQ(select(conv, inputs, offer).kernel, "planar depthwise");
    check(conv, inputs, offer);
  }
}

// Such pixels would crowd a few sets of the cache, so they are read from a copy.
TEST_P(CpuConvTest, DepthwiseWithPixelsAPowerOfTwoApart) {
  const auto check_apart = [&](const Conv& conv, std::int64_t height, std::int64_t width,
                               std::int64_t size) {
    constexpr std::int64_t kApart = 2048;
    std::vector<Tensor> inputs =
        operands(conv, {1, conv.groups, height, width}, {conv.groups, 1, size, size});
    inputs[0] =
        laid_out(inputs[0],
                 inputs[0].info.with_strides({height * width * kApart, 1, width * kApart, kApart}));
    check(conv, inputs, {{1, 2}, &TensorInfo::channels_last});
  };
  check_apart({{1, 1}, {1, 1}, {}, 259, residual_and_relu()}, 5, 8, 3);
  check_apart({{2, 2}, {2, 1, 0, 2}, {}, 19}, 9, 61, 5);
  check_apart({{1, 1}, {12, 0, 3, 40}, {}, 3}, 4, 5, 2);
}

TEST_P(CpuConvTest, WinogradTilesGrowWithTheMap) {
  const auto check_form = [&](std::int64_t size, std::int64_t map, const std::string& kernel) {
    const Conv conv{.padding = {size / 2, size / 2}, .epilogue = residual_and_relu()};
    const std::vector<Tensor> inputs = operands(conv, {1, 17, map, map}, {19, 17, size, size});
    const Offer offer{{1, 2}, &TensorInfo::channels_last, ConvolutionMethod::WINOGRAD};
    EXPECT_EQ(select(conv, inputs, offer).kernel, kernel);
    check(conv, inputs, offer);
  };
  check_form(2, 15, "winograd 4x4");
  check_form(3, 3, "winograd 2x2");
  check_form(3, 15, "winograd 4x4");
  check_form(4, 17, "winograd 3x3");
  check_form(5, 3, "winograd 2x2");
  check_form(5, 15, "winograd 4x4");
}

TEST_P(CpuConvTest, WinogradEdgesOfEverySize) {
  for (const std::int64_t size : {2, 3, 4, 5}) {
    for (std::int64_t edge = 0; edge < 16; ++edge) {
      const Conv conv{.padding = {1, 1}, .epilogue = residual_and_relu()};
      check(conv, {1 + edge % 2, 8, 13 + edge / 4, 17 + edge % 4}, {9, 8, size, size},
            ConvolutionMethod::WINOGRAD);
    }
  }
}

TEST_P(CpuConvTest, WinogradTakesStridesByPhase) {
  for (int round = 0; round < 16; ++round) {
    const std::int64_t stride = random.pick({2, 2, 3, 4});
    const std::int64_t size = random.integer(stride + 1, 4 * stride);
    const std::int64_t groups = random.pick({1, 1, 2});
    const std::int64_t depth = random.pick({2, 3, 7});
    const Conv conv{{stride, stride}, random.shape(4, 0, 5), {}, groups, residual_and_relu()};
    std::vector<Tensor> inputs =
        operands(conv,
                 {random.integer(1, 2), groups * depth, size + random.integer(0, 14),
                  size + random.integer(0, 70)},
                 {groups * random.pick({5, 16, 35}), depth, size, size});
    if (random.coin()) inputs[0] = Tensor::copy_of(inputs[0]);
    if (random.coin()) inputs[1] = channels_last(inputs[1]);
    const Offer offer{{1, 2}, &TensorInfo::channels_last, ConvolutionMethod::WINOGRAD};
    EXPECT_EQ(select(conv, inputs, offer).signature.convolution, ConvolutionMethod::WINOGRAD);
    check(conv, inputs, offer);
  }
}

// Shallow products are swept, and deep ones skip the zeros that fill up the filters.
TEST_P(CpuConvTest, WinogradReadsTwoPhasesInPlace) {
  for (std::int64_t edge = 0; edge < 16; ++edge) {
    const std::int64_t size = random.pick({3, 3, 3, 4, 5, 7});
    const std::int64_t depth = random.pick({5, 16, 19});
    const Conv conv{{2, 2}, random.shape(4, 0, 2), {}, 1, residual_and_relu()};
    const std::vector<Tensor> inputs =
        operands(conv, {1 + edge % 2, depth, size + edge / 4 * 2, 40 + edge % 4 * 2},
                 {random.pick({7, 16, 35}), depth, size, size});
    const Offer offer{{1, 2}, &TensorInfo::channels_last, ConvolutionMethod::WINOGRAD};
    EXPECT_EQ(select(conv, inputs, offer).signature.convolution, ConvolutionMethod::WINOGRAD);
    check(conv, inputs, offer);
  }
}

// Over several blocks. The last weights are too large for the groups to take turns at each.
TEST_P(CpuConvTest, GroupsOfFewAndOfManyChannels) {
  const Conv conv{{2, 2}, {1, 1}, {}, 3, residual_and_relu()};
  for (const std::int64_t depth : {4, 7, 32, 36})
    check(conv, {2, 3 * depth, 23, 24}, {6, depth, 3, 3}, ConvolutionMethod::GEMM);
  check(conv, {2, 3 * 112, 3, 3}, {3 * 48, 112, 3, 3}, ConvolutionMethod::GEMM);
}

TEST_P(CpuConvTest, TakesConstantWeightsInAnyLayout) {
  std::vector<Tensor> inputs{random.floats({1, 3, 9, 9}),
                             channels_last(random.floats({5, 3, 3, 3}))};
  const Offer offer{{1}, &TensorInfo::channels_last};
  const Signature offered = AnyOperator(Conv{}).signature(inputs, offer);
  EXPECT_NE(cpu::make_function(Conv{}, offered, cpu_device(GetParam())), nullptr);
  check({}, inputs, offer);
}

TEST_P(CpuConvTest, SharesPackedWeightsOnlyBetweenEqualGroupings) {
  const auto weights = std::make_shared<const Constant>(random.floats({4, 3, 1, 1}));
  const auto packed_bytes_after = [&](std::int64_t groups, std::int64_t width) {
    Signature signature{
        {TensorInfo(DataType::F32, {1, 3 * groups, 1, width}).channels_last(), weights},
        {TensorInfo(DataType::F32, {1, 4, 1, width}).channels_last()}};
    cpu::make_function(Conv{.groups = groups}, signature, cpu_device(GetParam()));
    return weights->packed_bytes();
  };
  const std::size_t once = packed_bytes_after(1, 5);
  EXPECT_EQ(packed_bytes_after(1, 500), once);
  EXPECT_GT(packed_bytes_after(2, 5), once);
}

TEST_P(CpuConvTest, ComputesNarrowFloatsInFloat32) {
  for (int trial = 0; trial < 8; ++trial) {
    const DataType type = trial % 2 == 0 ? DataType::F16 : DataType::BF16;
    const auto any = [&](const Shape& shape) {
      return random.tensor(random.layout({type, shape}));
    };
    const Tensor bias = random.tensor(random.layout({trial % 4 < 2 ? type : DataType::F32, {7}}));
    const Offer offer{trial < 4 ? std::vector{1, 2} : std::vector<int>{}};
    const double tolerance = type == DataType::F16 ? 1e-3 : 8e-3;
    expect_matches_reference(Conv{.epilogue = {.residual = true}},
                             {any({2, 5, 4, 6}), any({7, 5, 2, 3}), bias, any({2, 7, 3, 4})},
                             tolerance, offer);
    expect_matches_reference(Conv{.groups = 2}, {any({1, 2, 4, 6}), any({6, 1, 2, 3}), any({6})},
                             tolerance, offer);
    expect_matches_reference(MatMul{}, {any({2, 3, 19}), any({19, 7}), bias}, tolerance, offer);
  }
}

TEST_P(CpuConvTest, RefusesOtherTypes) {
  const Tensor doubles = random.tensor({DataType::F64, {1, 1, 2, 2}});
  EXPECT_EQ(select(Conv{}, {doubles, doubles}).refusal,
            "the input is f64; the CPU's dense kernels take f32, f16 or bf16");
}

WEFT_ON_EVERY_CPU(CpuConvTest);

TEST(DenseGraph, ConvolvesAndMultiplies) {
  const Tensor image({1, 1, 2, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
  Graph graph;
  Value x =
      conv2d(graph.input_like("x", image.info), Tensor({1, 1, 1, 2}, std::vector<float>{1, 10}));
  x = linear(x, Tensor({1, 2}, std::vector<float>{1, -2}), Tensor({1}, std::vector<float>{3}));
  graph.output("y", matmul(x, Tensor({1, 2}, std::vector<float>{1, -1})));
  Session session{compile(graph, GraphContext{{.target = TargetHint::CPU}})};
  session.run({{"x", image}});
  EXPECT_EQ(to_reals(session.output("y")), (std::vector{-40.0, 40.0, -73.0, 73.0}));
}

TEST(ConvErrors, NameWhatWasFoundAndWhatWasExpected) {
  const auto rejects = [](const Conv& conv, std::initializer_list<Shape> shapes,
                          std::initializer_list<std::string> phrases) {
    std::vector<Operand> inputs;
    for (const Shape& shape : shapes) inputs.emplace_back(TensorInfo(DataType::F32, shape));
    return fails_with([&] { infer(conv, inputs); }, phrases);
  };
  const Shape x{1, 4, 5, 5};
  EXPECT_TRUE(rejects({}, {x, {6, 3, 3, 3}}, {"take 3 channels", "has 4"}));
  EXPECT_TRUE(rejects({.groups = 3}, {x, {6, 1, 3, 3}}, {"groups is 3", "4 input"}));
  EXPECT_TRUE(rejects({.stride = {0, 1}}, {x, {6, 4, 3, 3}}, {"stride is [0, 1]"}));
  EXPECT_TRUE(rejects({.dilation = {3, 1}}, {x, {6, 4, 3, 3}}, {"spans 7", "only 5"}));
  EXPECT_TRUE(rejects({}, {x, {6, 4, 3, 3}, {5}}, {"bias", "[5]", "[6]"}));
  EXPECT_TRUE(rejects({.epilogue = {true}}, {x, {6, 4, 3, 3}, x}, {"residual", "[1, 6, 3, 3]"}));
}

}  // namespace
}  // namespace weft::test
