#pragma once

#include <weft/operators/conv.hpp>

#include "tests/support/kernel_test.hpp"

namespace weft::test {

class ConvTest : public KernelTest {
 protected:
  static constexpr double kTolerance = 1e-5;
  static constexpr double kWinogradTolerance = 1e-4;

  static Epilogue residual_and_relu() { return {true, Elementwise::of(ElementOp::RELU)}; }

  // Input, weights, bias and, if `conv` takes one, a residual; activations are channels last.
  std::vector<Tensor> operands(const Conv& conv, const Shape& input, const Shape& weights) {
    std::vector<Tensor> inputs{channels_last(random.floats(input)), random.floats(weights),
                               random.floats({weights[0]})};
    if (conv.epilogue.residual) {
      Conv plain = conv;
      plain.epilogue = {};
      const TensorInfo output = AnyOperator(plain).signature(inputs).outputs[0];
      inputs.push_back(random.tensor(output.channels_last()));
    }
    return inputs;
  }

  // A layer as a network has it: constant weights, channels last.
  void check(const Conv& conv, const Shape& input, const Shape& weights,
             ConvolutionMethod method = ConvolutionMethod::AUTOMATIC) {
    check(conv, operands(conv, input, weights), {{1, 2}, &TensorInfo::channels_last, method});
  }

  void check(const Conv& conv, const std::vector<Tensor>& inputs, const Offer& offer) {
    const Selection selection = select(conv, inputs, offer);
    const ConvolutionMethod used = selection.signature.convolution;
    EXPECT_EQ(used == ConvolutionMethod::AUTOMATIC, selection.kernel == "paired implicit gemm");
    expect_matches_reference(
        conv, inputs, used == ConvolutionMethod::WINOGRAD ? kWinogradTolerance : kTolerance, offer);
  }

  // Any strides; weights and bias known in advance or not; the bias at times absent.
  void check_any_way(const Conv& conv, const Shape& input, const Shape& weights,
                     ConvolutionMethod method = ConvolutionMethod::AUTOMATIC) {
    std::vector<Tensor> inputs = operands(conv, input, weights);
    for (Tensor& tensor : inputs) {
      if (random.coin()) tensor = laid_out(tensor, random.layout(tensor.info));
    }
    Offer offer{{}, [&](const TensorInfo& info) { return random.layout(info); }, method};
    const bool bias = random.integer(0, 3) != 0;
    if (!bias) inputs.erase(inputs.begin() + 2);
    if (bias && random.coin()) offer.constants.push_back(2);
    if (random.coin()) offer.constants.push_back(1);
    check(conv, inputs, offer);
  }

  // Appends random spatial axes to the shapes, and gives the convolution that goes with them.
  Conv add_random_window(Shape& input, Shape& weights) {
    const auto rank = static_cast<int>(random.pick({1, 2, 2, 2, 3}));
    Conv conv{random.shape(rank, 1, 3), random.shape(2 * rank, 0, 2), random.shape(rank, 1, 2)};
    for (int axis = 0; axis < rank; ++axis) {
      weights.push_back(random.integer(1, rank == 3 ? 2 : 4));
      const std::int64_t reach = (weights[-1] - 1) * conv.dilation[axis] + 1;
      const std::int64_t least = reach - conv.padding[axis] - conv.padding[rank + axis];
      input.push_back(std::max<std::int64_t>(least, 1) + random.integer(0, 24 / rank / rank + 3));
    }
    if (random.coin()) conv.epilogue = residual_and_relu();
    return conv;
  }
};

inline std::vector<std::string> cpu_names() {
  std::vector<std::string> names;
  for (const cpu::Isa isa : cpu::available_isas()) names.push_back(to_string(isa));
  return names;
}

}  // namespace weft::test

#define WEFT_ON_EVERY_CPU(Suite) \
  WEFT_ON_TARGETS(Suite, testing::ValuesIn(::weft::test::cpu_names()))
