#include "tests/support/kernel_test.hpp"

#include <algorithm>

#include <weft/operators/quantized_pool.hpp>
#include <weft/operators/quantized_softmax.hpp>

namespace weft::test {
namespace {

using enum DataType;

class CodeKernels : public KernelTest {
 protected:
  // Each mixture of types is a program on OpenCL, so there the inputs have one and results another.
  DataType any_type(DataType on_a_device) {
    return on_opencl() ? on_a_device : random.pick({I8, U8});
  }
  std::int32_t any_code(DataType type) {
    return static_cast<std::int32_t>(random.integer(0, 255)) - (type == I8 ? 128 : 0);
  }
  // Powers of two make ties, and the extremes saturate.
  Quantization any_scale(DataType type) {
    const auto usual = static_cast<float>(random.real(0.01, 0.2));
    return {random.pick({usual, usual, usual, 0.125F, 0.25F, 0.0625F, 1e-20F, 1e20F}),
            any_code(type)};
  }
  Codes any_codes() {
    const DataType type = any_type(U8);
    if (random.coin()) return {type, any_scale(type)};
    const auto [low, high] = std::minmax({any_code(type), any_code(type)});
    return {type, any_scale(type), low, high};
  }
  Tensor any_input(const Shape& shape) {
    const DataType type = any_type(I8);
    const TensorInfo info(type, shape, any_scale(type));
    return random.bits(random.coin() ? random.layout(info) : info);
  }
  Offer any_offer() {
    const auto seed = random.integer(1, 1 << 20);
    return {.output_layout = [seed](const TensorInfo& info) {
      return seed % 2 == 0 ? info : Random(seed).layout(info);
    }};
  }
  Shape any_shape() { return random.shape(static_cast<int>(random.integer(1, 4)), 1, 9); }
  Shape thinned(Shape shape) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (random.integer(0, 3) == 0) shape[axis] = 1;
    }
    return shape;
  }

  // Channels straddle every width of vector.
  std::pair<PoolOptions, Tensor> any_pool() {
    const int rank = random.pick({1, 2, 2, 3});
    const PoolOptions options{random.shape(rank, 1, 3),
                              random.shape(rank, 1, 3),
                              random.shape(2 * rank, 0, 2),
                              random.shape(rank, 1, 2),
                              random.coin(),
                              random.coin()};
    Shape shape{random.integer(1, 2), random.pick({1, 3, 8, 13, 16, 31, 32, 40, 64, 75})};
    for (int axis = 0; axis < rank; ++axis) shape.push_back(random.integer(5, rank > 2 ? 5 : 8));
    return {options, any_input(shape)};
  }
};

TEST_P(CodeKernels, ArithmeticMatchesTheReference) {
  for (int round = 0; round < 60; ++round) {
    const Shape shape = round == 0 ? Shape{3, 0} : round == 1 ? Shape{257, 131} : any_shape();
    const ElementOp op = random.pick({ElementOp::ADD, ElementOp::SUB, ElementOp::MUL});
    const Tensor x = any_input(round < 2 ? shape : thinned(shape));
    const Tensor y = any_input(thinned(shape.slice(random.coin() ? 0 : 1, shape.rank())));
    expect_matches_reference(QuantizedArithmetic{op, any_codes()}, {x, y}, kExact, any_offer());
  }
}

TEST_P(CodeKernels, LookupMatchesTheReference) {
  for (int round = 0; round < 20; ++round) {
    Lookup lookup{std::vector<std::uint8_t>(256), any_type(U8)};
    for (std::uint8_t& byte : lookup.table) byte = random.integer(0, 255);
    expect_matches_reference(lookup, {any_input(round == 0 ? Shape{40001} : any_shape())}, kExact,
                             any_offer());
  }
}

TEST_P(CodeKernels, AveragePoolMatchesTheReference) {
  for (int round = 0; round < 30; ++round) {
    const auto [options, x] = any_pool();
    expect_matches_reference(QuantizedAveragePool{options, any_codes()}, {x}, kExact, any_offer());
  }
}

TEST_P(CodeKernels, MaxPoolMatchesTheReference) {
  for (int round = 0; round < (on_opencl() ? 2 : 30); ++round) {
    const auto [options, x] = any_pool();
    expect_matches_reference(Pool{PoolKind::MAX, options}, {channels_last(x)}, kExact, any_offer());
  }
}

TEST_P(CodeKernels, SoftmaxMatchesTheReference) {
  for (int round = 0; round < 30; ++round) {
    const Shape shape = round == 0 ? Shape{2, 0} : round < 3 ? Shape{21, 1001} : any_shape();
    Codes result = any_codes();
    if (random.integer(0, 3) > 0)
      result = {result.type, {1.0F / 256, result.type == I8 ? -128 : 0}};
    const QuantizedSoftmax softmax{round < 2 ? -1 : random.integer(0, shape.rank() - 1), result};
    expect_matches_reference(softmax, {any_input(shape)}, kExact, any_offer());
  }
}

WEFT_ON_EVERY_TARGET(CodeKernels);

TEST(CodeOperators, NameWhatIsWrong) {
  const auto check = [](const AnyOperator& op, const TensorInfo& x) {
    return [op, x] { op.signature({Tensor(x)}); };
  };
  EXPECT_TRUE(fails_with(check(Lookup{{1, 2}}, {I8, {4}}), {"2 entries", "256"}));
  EXPECT_TRUE(fails_with(check(QuantizedSoftmax{}, {F32, {4}}), {"f32"}));
  EXPECT_TRUE(fails_with(check(QuantizedSoftmax{}, {U8, {4}, {1, -3}}), {"zero point -3"}));
  EXPECT_TRUE(fails_with(check(QuantizedAveragePool{{{300, 300}}}, {U8, {1, 1, 300, 300}}),
                         {"[300, 300]", "65536"}));
}

}  // namespace
}  // namespace weft::test
