// Products of codes, on each instruction set with each of its dot steps.
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include <weft/operators/quantized.hpp>

#include "compute/quantized/codes.hpp"
#include "tests/dense/conv_fixture.hpp"
#include "tests/support/extensions.hpp"

namespace weft::test {
namespace {

using enum DataType;

class QuantizedProductTest : public ConvTest {
 protected:
  static int least_of(DataType type) { return type == I8 ? -128 : 0; }

  std::int32_t any_code(DataType type) {
    return least_of(type) +
           static_cast<int>(random.pick<std::int64_t>({0, 128, 255, random.integer(0, 255)}));
  }

  Codes any_codes(float scale) {
    const DataType type = random.pick({I8, U8});
    Codes codes{type, {scale * static_cast<float>(random.real(0.5, 2)), any_code(type)}};
    if (random.integer(0, 3) == 0)
      codes.low = least_of(type) + static_cast<int>(random.integer(0, 100));
    if (random.integer(0, 3) == 0)
      codes.high = least_of(type) + static_cast<int>(random.integer(150, 255));
    return codes;
  }

  // Anywhere, or crowded around a zero point that is near the least code or the middle one.
  Tensor activations(const Shape& shape) {
    const Codes codes = any_codes(1);
    if (random.coin()) return random.bits({codes.type, shape, codes.quantization});
    const int least = least_of(codes.type);
    const int zero = least + random.pick({0, 0, 9, 128, 121});
    const int reach = random.pick({60, 100, 255});
    return random.tensor({codes.type, shape, {0.5F, zero}}, std::max(zero - reach, least),
                         std::min(zero + reach, least + 255));
  }

  // Mostly symmetric, as the byte products need them.
  Tensor weights(const Shape& shape, int axis) {
    const DataType type = random.pick({I8, I8, U8});
    const bool symmetric = random.integer(0, 3) != 0;
    std::vector<float> scales(random.coin() ? shape[axis] : 1);
    std::vector<std::int32_t> zero_points(scales.size());
    for (float& scale : scales) scale = static_cast<float>(random.real(0.5, 2));
    for (std::int32_t& zero : zero_points) zero = symmetric ? least_of(type) + 128 : any_code(type);
    return random.bits({type, shape,
                        scales.size() == 1 ? Quantization(scales[0], zero_points[0])
                                           : Quantization(scales, zero_points, axis)});
  }

  Requantization any_epilogue(std::int64_t depth) {
    if (random.integer(0, 4) == 0) return {{random.pick({I32, F32})}};
    const float scale = 200 * std::sqrt(static_cast<float>(depth + 1));
    Requantization epilogue{any_codes(scale)};
    if (random.coin()) epilogue.residual = any_codes(scale);
    if (random.integer(0, 3) == 0) {
      std::vector<std::uint8_t> table(256);
      for (std::uint8_t& entry : table) entry = random.integer(0, 255);
      epilogue.activation = Lookup{table};
    }
    return epilogue;
  }

  // Adds any epilogue and its operands to the two factors.
  template <class Op>
  void check_codes(Op op, std::vector<Tensor> inputs, int channel_axis, Offer offer,
                   bool any_layout) {
    const Shape output = AnyOperator(op).signature(inputs).outputs[0].shape;
    op.epilogue = any_epilogue(inputs[1].info.count() / output[channel_axis]);
    if (random.integer(0, 3) != 0) {
      const double largest = random.pick({1e4, 1e4, 1e4, 2e9});
      inputs.push_back(random.tensor({I32, {output[channel_axis]}}, -largest, largest));
    }
    if (op.epilogue.residual) {
      const Codes codes = any_codes(op.epilogue.result.quantization.scale());
      inputs.push_back(random.bits({codes.type, output, codes.quantization}));
    }
    for (Tensor& tensor : inputs) {
      if (any_layout && random.coin()) tensor = laid_out(tensor, random.layout(tensor.info));
    }
    if (any_layout)
      offer.output_layout = [&](const TensorInfo& info) { return random.layout(info); };
    if (!any_layout || random.coin()) offer.constants = {1};
    expect_matches_reference(op, inputs, kExact, offer);
  }

  void check_conv(Conv conv, const Shape& input, const Shape& filters, bool any_layout = false,
                  ConvolutionMethod method = ConvolutionMethod::AUTOMATIC) {
    conv.epilogue = {};
    check_codes(QuantizedConv{conv}, {channels_last(activations(input)), weights(filters, 0)}, 1,
                {.convolution = method}, any_layout);
  }

  static Tensor filled(DataType type, const Shape& shape, double code,
                       std::int32_t zero_point = 0) {
    return Random().tensor({type, shape, {1.0F, zero_point}}, code, code);
  }
};

TEST_P(QuantizedProductTest, NamesItsDotStep) {
  // For any codes, and for those around the least or the middle one.
  const std::map<std::string, std::array<std::string, 2>> steps = {
      {"portable", {"int16 pairs", "int16 pairs"}}, {"neon", {"smlal", "smlal"}},
      {"neon_dotprod", {"sdot", "sdot"}},           {"neon_i8mm", {"smmla", "smmla"}},
      {"avx2", {"vpmaddwd", "vpmaddubsw"}},         {"avx512", {"vpmaddwd", "vpmaddubsw"}},
      {"avx2_vnni", {"vpdpbusd", "vpdpbusd"}},      {"avx512_vnni", {"vpdpbusd", "vpdpbusd"}}};
  const auto kernel_for = [&](std::int32_t zero_point) {
    return select(QuantizedMatMul{}, {filled(U8, {2, 64}, 1, zero_point), filled(I8, {64, 2}, 1)})
        .kernel;
  };
  EXPECT_EQ(kernel_for(64), "int8 gemm by " + steps.at(GetParam())[0]);
  EXPECT_EQ(kernel_for(128), "int8 gemm by " + steps.at(GetParam())[1]);
  EXPECT_EQ(kernel_for(0), "int8 gemm by " + steps.at(GetParam())[1]);
}

// Four codes that add up to 256, or signed ones to 128, are the most that may meet in 16 bits.
TEST_P(QuantizedProductTest, SumsOfFourCodesAroundTheLimitOfSixteenBits) {
  for (const auto& [type, code] : {std::pair{U8, 64}, {I8, 32}, {I8, -32}}) {
    Tensor a = filled(type, {2 * 56, 56}, code);
    auto* const bytes = static_cast<std::uint8_t*>(a.data);
    for (int step = 0; step < 56; ++step) {
      ++bytes[step * 56 + step];
      --bytes[(56 + step) * 56 + step];
    }
    for (const int weight : {-128, 127}) {
      expect_matches_reference(QuantizedMatMul{}, {a, filled(I8, {56, 2}, weight)}, kExact);
    }
  }
}

// Smaller weights allow larger codes, but one column may forbid them. So few rows are never
// widened.
TEST_P(QuantizedProductTest, SumsOfFourProductsAroundTheLimitOfSixteenBits) {
  constexpr std::int64_t kDepth = 56;
  constexpr std::int64_t kColumns = 37;
  for (const int sign : {-1, 1}) {
    const Tensor a = random.tensor({U8, {2, 11, kDepth}, {1.0F, 0}}, 123, 131);
    Tensor b = filled(I8, {2, kDepth, kColumns}, 64 * sign);
    for (std::int64_t step = 0; step < 2 * kDepth; step += random.integer(1, 12)) {
      static_cast<std::int8_t*>(b.data)[step * kColumns + random.integer(0, kColumns - 1)] =
          static_cast<std::int8_t>(70 * sign);
    }
    expect_matches_reference(QuantizedMatMul{}, {a, b}, kExact);
    expect_matches_reference(QuantizedMatMul{}, {a, b}, kExact, {.constants = {1}});
  }
}

// Among small codes, eight share 16 bits. A few stretches are around that limit, or far past it.
TEST_P(QuantizedProductTest, SumsOfEightProductsAroundTheLimitOfSixteenBits) {
  constexpr std::int64_t kDepth = 96;
  for (const auto& [rows, columns, weight] : {std::tuple{24, 96, 64}, {23, 99, -65}}) {
    Tensor a = random.tensor({U8, {rows, kDepth}, {1.0F, 0}}, 0, 40);
    std::int64_t row = 6;
    for (const int code : {63, 64, 65, 255}) {
      std::fill_n(static_cast<std::uint8_t*>(a.data) + row * kDepth + 16 * random.integer(0, 5), 16,
                  code);
      row += 5;
    }
    Tensor b = random.tensor({I8, {kDepth, columns}}, -60, 60);
    for (std::int64_t step = 0; step < kDepth; ++step)
      static_cast<std::int8_t*>(b.data)[step * columns + 77] = static_cast<std::int8_t>(weight);
    expect_matches_reference(QuantizedMatMul{}, {a, b}, kExact);
  }
}

// Two products with weights of 64 fit 16 bits, whatever the codes.
TEST_P(QuantizedProductTest, LightWeightsTakeAnyCodes) {
  const auto is_light = [&](const Tensor& a, const Tensor& b) {
    expect_matches_reference(QuantizedMatMul{}, {a, b}, kExact, {.constants = {1}});
    return select(QuantizedMatMul{}, {a, b}, {.constants = {1}})
        .kernel.ends_with("light vpmaddubsw");
  };
  const bool has_step = GetParam() == "avx2";
  for (const int sign : {-1, 1}) {
    const Tensor a = filled(U8, {5, 50}, 255, 128);
    EXPECT_EQ(is_light(a, filled(I8, {50, 3}, 64 * sign)), has_step);
    EXPECT_FALSE(is_light(a, filled(I8, {50, 3}, 65 * sign)));
  }
  for (const DataType type : {I8, U8}) {
    EXPECT_EQ(is_light(random.bits({type, {type == I8 ? 7 : 67, 30}, {1.0F, any_code(type)}}),
                       random.tensor({I8, {30, 42}}, -64, 64)),
              has_step);
  }
  check_codes(
      QuantizedConv{{{2, 2}, {1, 1}}},
      {activations({1, 3, 9, 40}), random.tensor({U8, {24, 3, 3, 3}, {1.0F, 128}}, 64, 192)}, 1, {},
      false);
}

TEST_P(QuantizedProductTest, ExtremeCodesDoNotSaturate) {
  const auto sum = [&](const Tensor& a, const Tensor& b) {
    return to_reals(run(QuantizedMatMul{}, {a, b})[0])[0];
  };
  EXPECT_EQ(sum(filled(U8, {1, 2}, 255), filled(I8, {2, 1}, 127)), 64770);
  EXPECT_EQ(sum(filled(U8, {1, 64}, 255), filled(I8, {64, 1}, -128)), 64 * 255 * -128);
  EXPECT_EQ(sum(filled(I8, {1, 64}, -128), filled(I8, {64, 1}, -128)), 64 * 128 * 128);
  EXPECT_EQ(sum(filled(I8, {1, 64}, -128, 127), filled(U8, {64, 1}, 0, 255)), 64 * 255 * 255);
}

TEST_P(QuantizedProductTest, TiesGoToEvenStepsWhateverTheZeroPoint) {
  const Tensor a = tensor_of({I8, {6, 1}}, {-5, -3, -1, 1, 3, 5});
  const QuantizedMatMul halve{.epilogue = {{U8, {2.0F, 11}}}};
  EXPECT_EQ(to_reals(run(halve, {a, filled(I8, {1, 1}, 1)})[0]),
            (std::vector<double>{-4, -4, 0, 0, 4, 4}));
}

TEST_P(QuantizedProductTest, HugeFactorsSaturate) {
  const QuantizedMatMul op{.epilogue = {{I8, {1e-30F, 3}}}};
  expect_matches_reference(op, {activations({7, 9}), weights({9, 32}, 1)}, kExact);
  const QuantizedMatMul sum{.epilogue = {{I8, {600.0F, 3}}, Codes{U8, {1e-9F, 7}}}};
  expect_matches_reference(sum, {activations({7, 9}), weights({9, 32}, 1), activations({7, 32})},
                           kExact);
}

TEST_P(QuantizedProductTest, AnyWindowGroupsAndStrides) {
  for (int round = 0; round < 40; ++round) {
    const std::int64_t groups = random.pick({1, 1, 2, 3});
    const std::int64_t depth = random.pick({1, 2, 3, 5, 8, 17});
    Shape input{random.integer(1, 2), groups * depth};
    Shape filters{groups * random.pick({1, 3, 7, 16, 24}), depth};
    Conv conv = add_random_window(input, filters);
    conv.groups = groups;
    check_conv(conv, input, filters, true);
  }
}

TEST_P(QuantizedProductTest, FirstLayersReadPlanes) {
  for (const std::int64_t size : {3, 7}) {
    for (const std::int64_t dilation : {1, 2}) {
      const QuantizedConv op{{{2, 2}, {size / 2, size / 2}, {dilation, dilation}}};
      const std::vector<Tensor> inputs{activations({1, 3, 8, 71}), weights({8, 3, size, size}, 0)};
      EXPECT_EQ(select(op, inputs).signature.inputs[0].strides, inputs[0].info.strides);
      check_codes(op, inputs, 1, {}, false);
    }
  }
}

TEST_P(QuantizedProductTest, PointwiseInEveryTileShape) {
  for (std::int64_t pixels = 1; pixels <= 7; ++pixels) {
    for (const std::int64_t filters : {4, 8, 12, 16, 32, 48, 64, 75}) {
      check_conv({}, {1, 56, 1, pixels}, {filters, 56, 1, 1});
    }
  }
  check_conv({.stride = {2, 2}}, {2, 72, 9, 31}, {16, 72, 1, 1});
  check_conv({{2, 3}, {1, 4}}, {1, 9, 5, 14}, {16, 9, 1, 1});
}

// Several blocks of rows, which go through all whole panels at once.
TEST_P(QuantizedProductTest, ManyRowsAndFewWeights) {
  for (const std::int64_t channels : {16, 20, 56, 64}) {
    check_conv({}, {1, channels, 1, channels < 64 ? 499 : 251},
               {random.pick({64, 120}), channels, 1, 1});
  }
  check_conv({{2, 2}, {1, 1}}, {1, 3, 45, 45}, {64, 3, 3, 3});
}

// On AVX2 two panels at a time, in any range, and then an odd one.
TEST_P(QuantizedProductTest, ShallowProductsWithoutResidual) {
  for (const std::int64_t size : {1, 1, 1, 3}) {
    const std::int64_t channels = size == 3 ? 3 : random.pick({6, 16, 24});
    const QuantizedConv op{{}, {any_codes(800)}};
    expect_matches_reference(
        op,
        {channels_last(activations({1, channels, size, 46 + size})),
         weights({80, channels, size, size}, 0), random.tensor({I32, {80}}, -1e4, 1e4)},
        kExact, {.constants = {1}});
  }
}

// Enough rows for tiles that roll, in panels of every width, some of them by halves.
TEST_P(QuantizedProductTest, ShallowProductsOfManyRows) {
  for (const std::int64_t filters : {7, 16, 21, 32, 40, 64, 75}) {
    for (const std::int64_t channels : {random.pick({8, 12, 18}), 48}) {
      check_conv({}, {1, channels, 1, random.integer(117, 131)}, {filters, channels, 1, 1});
    }
  }
  check_conv({{}, {1, 1}}, {1, 8, 11, 13}, {24, 8, 3, 3});
}

// The padding is the least code, as after a ReLU, and the image is small and deep.
TEST_P(QuantizedProductTest, BordersSkipThePadding) {
  const auto check = [&](const Conv& conv, const Shape& input, const Shape& filters) {
    for (const int largest : {45, 95, 255}) {  // Steps are doubled, split, or widened.
      const DataType type = random.pick({I8, U8});
      const int least = least_of(type);
      const Tensor x = random.tensor({type, input, {1.0F, least}}, least, least + largest);
      check_codes(QuantizedConv{conv}, {channels_last(x), random.bits({I8, filters, {1.0F, 0}})}, 1,
                  {.convolution = ConvolutionMethod::GEMM}, false);
    }
  };
  check({{}, {1, 1}}, {2, 96, 7, 7}, {3, 96, 3, 3});
  check({{}, {1, 0, 0, 1}}, {1, 192, 5, 6}, {97, 192, 2, 2});
  check({{2, 2}, {1, 1}}, {1, 160, 10, 9}, {5, 160, 3, 3});
  check({{}, {2, 4, 3, 0}, {2, 1}}, {1, 64, 6, 9}, {4, 64, 3, 4});
}

// A residual would make the strips roll, but the last has a single step.
TEST_P(QuantizedProductTest, BorderStripsOfFewStepsDoNotRoll) {
  const Codes codes{U8, {300.0F, 128}};
  const QuantizedConv op{{{}, {0, 0, 14, 0}}, {codes, codes}};
  expect_matches_reference(op,
                           {channels_last(random.bits({U8, {1, 4, 15, 16}, {1.0F, 0}})),
                            random.bits({I8, {8, 4, 15, 1}, {1.0F, 0}}),
                            channels_last(random.bits({U8, {1, 8, 15, 16}, codes.quantization}))},
                           kExact, {.constants = {1}});
}

// From none of the steps to all of them are too large for 16 bits.
TEST_P(QuantizedProductTest, AnyShareOfLargeCodes) {
  for (const DataType type : {U8, I8}) {
    for (const int one_in : {1, 20, 60, 1000}) {
      Tensor a = random.tensor({type, {133, 72}, {1.0F, 0}}, type == I8 ? -30 : 0, 30);
      for (std::int64_t i = 0; i < a.info.count(); i += random.integer(1, one_in))
        static_cast<std::uint8_t*>(a.data)[i] = random.integer(0, 255);
      const Tensor b = random.bits({I8, {72, 21}, {1.0F, 0}});
      expect_matches_reference(QuantizedMatMul{}, {a, b}, kExact);
    }
  }
}

TEST_P(QuantizedProductTest, TablesThatOnlyRescale) {
  for (int round = 0; round < 12; ++round) {
    const Codes from = any_codes(800);
    const Codes to = any_codes(800);
    std::vector<std::uint8_t> table(256);
    for (int code = least_of(from.type); code < least_of(from.type) + 256; ++code) {
      const double real =
          (code - from.quantization.zero_point()) * double{from.quantization.scale()};
      table[code & 255] = Rounding(to)(static_cast<float>(real / to.quantization.scale()));
    }
    table[(least_of(from.type) + 128) & 255] += round % 3 == 0 ? 1 : 0;
    const QuantizedMatMul op{.epilogue = {from, {}, Lookup{table, to.type, to.quantization}}};
    expect_matches_reference(op, {activations({9, 16}), weights({16, 35}, 1)}, kExact);
  }
}

TEST_P(QuantizedProductTest, WinogradIsExact) {
  for (int round = 0; round < 16; ++round) {
    const std::int64_t groups = random.pick({1, 1, 2});
    const std::int64_t depth = random.pick({2, 5, 16, 35});
    const std::int64_t dilation = random.pick({1, 1, 2});
    const Conv conv{{}, random.shape(4, 1, 2), {dilation, dilation}, groups};
    const Shape input{random.integer(1, 2), groups * depth, random.integer(3, 9),
                      random.integer(3, 14)};
    check_conv(conv, input, {groups * random.pick({3, 8, 21}), depth, 3, 3}, true,
               ConvolutionMethod::WINOGRAD);
  }
}

// The phases of a stride become channels, under filters of 3 or 4.
TEST_P(QuantizedProductTest, WinogradTakesFirstLayers) {
  const Offer offer{.constants = {1}, .convolution = ConvolutionMethod::WINOGRAD};
  for (const std::int64_t size : {4, 5, 6, 7, 8}) {
    const std::int64_t stride = size == 4 ? 1 : 2;
    const std::int64_t groups = size == 6 ? 2 : 1;
    const std::int64_t channels = size == 7 ? 3 : random.integer(groups, 4);
    const QuantizedConv op{{{stride, stride}, random.shape(4, 0, 4), {}, groups}};
    const DataType type = random.pick({I8, U8});
    const Tensor filters =
        random.bits({type, {groups * 11, channels, size, size}, {1.0F, least_of(type) + 128}});
    const Tensor x = activations({2, groups * channels, random.integer(8, 15), 27});
    EXPECT_NE(select(op, {x, filters}, offer).kernel.find("winograd"), std::string::npos);
    check_codes(op, {x, filters}, 1, offer, false);
    check_codes(op, {channels_last(x), channels_last(filters)}, 1, offer, false);
  }
  // The transformed weights reach the least int16.
  expect_matches_reference(QuantizedConv{{{2, 2}}},
                           {random.bits({U8, {1, 2, 12, 12}}), filled(I8, {1, 2, 8, 8}, -128)},
                           kExact, offer);
}

// Every product is as large as it can be, with the most channels that each form takes, and more.
TEST_P(QuantizedProductTest, WinogradKnowsItsRange) {
  const auto kernel_for = [&](std::int64_t channels, std::int64_t side, std::int32_t weight_zero) {
    const std::vector<Tensor> inputs{filled(U8, {1, channels, side, side}, 0, 255),
                                     filled(I8, {1, channels, 3, 3}, -128, weight_zero)};
    const Offer offer{.constants = {1}, .convolution = ConvolutionMethod::WINOGRAD};
    expect_matches_reference(QuantizedConv{}, inputs, kExact, offer);
    return select(QuantizedConv{}, inputs, offer).kernel.substr(0, 17);
  };
  EXPECT_EQ(kernel_for(227, 18, 0), "int8 winograd 4x4");
  EXPECT_EQ(kernel_for(228, 18, 0), "int8 winograd 2x2");
  EXPECT_EQ(kernel_for(1827, 4, 127), "int8 winograd 2x2");
  EXPECT_EQ(kernel_for(1828, 4, 127), "int8 implicit gem");
}

// Tiles of 4x4 take filters whose weights add up to less than 2^18 in size, however deep.
TEST_P(QuantizedProductTest, WinogradWeighsConstantFilters) {
  const auto kernel_for = [&](int last_weight) {
    const std::vector<Tensor> inputs{filled(U8, {1, 256, 18, 18}, 0, 255),
                                     filled(I8, {2, 256, 3, 3}, 1)};
    auto* const second = static_cast<std::int8_t*>(inputs[1].data) + 256 * 9;
    std::fill_n(second, 256 * 9, 0);
    std::fill_n(second, 2047, -128);
    second[2047] = static_cast<std::int8_t>(last_weight);
    const Offer offer{.constants = {1}, .convolution = ConvolutionMethod::WINOGRAD};
    expect_matches_reference(QuantizedConv{}, inputs, kExact, offer);
    return select(QuantizedConv{}, inputs, offer).kernel.substr(0, 17);
  };
  EXPECT_EQ(kernel_for(-127), "int8 winograd 4x4");
  EXPECT_EQ(kernel_for(-128), "int8 winograd 2x2");
}

TEST_P(QuantizedProductTest, DepthwiseWithAnyWindowAndMultiplier) {
  for (int round = 0; round < 24; ++round) {
    const std::int64_t channels = random.pick({2, 7, 16, 37});
    Shape input{random.integer(1, 2), channels};
    Shape filters{channels * random.pick({1, 1, 1, 2, 3}), 1};
    Conv conv = add_random_window(input, filters);
    conv.groups = channels;
    check_conv(conv, input, filters, true);
  }
  check_conv({.groups = 2}, {1, 2, 17, 18}, {2, 1, 17, 17});
}

TEST_P(QuantizedProductTest, DepthwiseAsMobileNetworksHaveIt) {
  for (const std::int64_t size : {3, 5, 7}) {
    for (const std::int64_t stride : {1, 2}) {
      const Conv conv{{stride, stride}, {size / 2, size / 2}, {}, 20};
      check_conv(conv, {1, 20, 5, 29}, {20, 1, size, size});
      check_conv(conv, {2, 20, 3, 7}, {20, 1, size, size});
      check_conv(conv, {1, 20, 4, 5}, {20, 1, size, size});
    }
  }
}

// Such weights take the float tile, which reads such pixels from a copy.
TEST_P(QuantizedProductTest, DepthwiseWithPixelsAPowerOfTwoApart) {
  constexpr std::int64_t kApart = 8192;
  const Tensor codes = activations({1, 259, 3, 4});
  check_codes(QuantizedConv{{{1, 1}, {1, 1}, {}, 259}},
              {laid_out(codes, codes.info.with_strides({12 * kApart, 1, 4 * kApart, kApart})),
               random.bits({U8, {259, 1, 2, 3}, {1.0F, 77}})},
              1, {}, false);
}

// Panels of every width, one to three stacks in a column, and a line of several cells.
TEST_P(QuantizedProductTest, DepthwiseByStacksOfBytes) {
  const auto check = [&](Conv conv, const Shape& input, const Shape& window) {
    conv.groups = input[1];
    const std::vector<Tensor> inputs{
        channels_last(activations(input)),
        random.bits({I8, {input[1], 1, window[0], window[1]}, {1.0F, 0}})};
    const bool has_dot_step = GetParam().ends_with("vnni") || GetParam().ends_with("dotprod");
    EXPECT_EQ(select(QuantizedConv{conv}, inputs).kernel.starts_with("int8 depthwise by "),
              has_dot_step);
    check_codes(QuantizedConv{conv}, inputs, 1, {}, false);
  };
  for (const std::int64_t channels : {3, 16, 24, 48, 64, 75}) {
    for (const std::int64_t height : {random.integer(1, 4), random.integer(5, 9)}) {
      const std::int64_t width = random.integer(2, 3);
      check({{random.integer(1, 3), random.integer(1, 2)}, random.shape(4, 0, 4)},
            {1, channels, height + random.integer(0, 4), random.integer(width, 9)},
            {height, width});
    }
  }
  check({{1, 2}, {1, 1}}, {2, 5, 3, 150}, {3, 3});
}

// Panels in one, two and four folds, whole or overlapping; lines shorter than the folds, and lines
// of several cells.
TEST_P(QuantizedProductTest, DepthwiseBySlidingStacks) {
  const auto check = [&](std::int64_t size, std::int64_t stride, const Shape& input) {
    const std::int64_t least_padding = std::min(input[2], input[3]) < size ? size / 2 : 0;
    const QuantizedConv op{{{stride, stride}, random.shape(4, least_padding, 3), {}, input[1]},
                           {any_codes(200.0F * static_cast<float>(size))}};
    const Shape filters{input[1], 1, size, size};
    const std::vector<Tensor> inputs{
        channels_last(activations(input)),
        GetParam() == "avx2" ? weights(filters, 0) : random.bits({I8, filters, {1.0F, 0}}),
        random.tensor({I32, {input[1]}}, -1e4, 1e4)};
    if (GetParam() == "avx2" && input[1] >= 8) {
      EXPECT_EQ(select(op, inputs).kernel, "int8 depthwise by vpmaddwd");
    }
    expect_matches_reference(op, inputs, kExact);
  };
  for (const std::int64_t stride : {1, 2}) {
    const auto image_of = [&](std::int64_t channels) {
      return Shape{random.integer(1, 2), channels, random.integer(3, 8), random.integer(1, 9)};
    };
    for (const std::int64_t channels : {4, 6, 12, 16, 23, 48, 64, 72, 90, 110})
      check(3, stride, image_of(channels));
    for (const std::int64_t channels : {8, 23, 43}) check(5, stride, image_of(channels));
  }
  check(3, 1, {1, 16, 3, 1030});
}

TEST_P(QuantizedProductTest, AnyMatrices) {
  for (int round = 0; round < 40; ++round) {
    const bool transposed = random.coin();
    const std::int64_t depth = random.pick({0, 1, 3, 8, 21, 64, 130});
    const std::int64_t columns = random.pick({1, 5, 16, 40, 56, 130, 250});
    Shape b = transposed ? Shape{columns, depth} : Shape{depth, columns};
    if (random.coin()) b = {2, b[0], b[1]};
    const Shape a{random.integer(1, 2), random.pick({1, 1, 5, 14}), depth};
    check_codes(QuantizedMatMul{transposed},
                {activations(a), weights(b, b.rank() - (transposed ? 2 : 1))}, -1, {}, true);
  }
}

WEFT_ON_TARGETS(QuantizedProductTest,
                testing::ValuesIn(cpu_names_with({cpu::Extension::DOTPROD, cpu::Extension::I8MM,
                                                  cpu::Extension::VNNI})));

}  // namespace
}  // namespace weft::test
