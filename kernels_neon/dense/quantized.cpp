// Products of codes, through the engines of the float ones.
#include <cmath>

#include <weft/operators/quantized.hpp>

#include "compute/quantized/products.hpp"
#include "kernels_neon/dense/code_borders.hpp"
#include "kernels_neon/dense/code_factors.hpp"
#include "kernels_neon/dense/code_stacks.hpp"
#include "kernels_neon/dense/code_table.hpp"
#include "kernels_neon/dense/code_winograd.hpp"
#include "kernels_neon/dense/conv_algorithm.hpp"
#include "kernels_neon/dense/dense_function.hpp"
#include "kernels_neon/dense/matrix_loader.hpp"
#include "kernels_neon/dense/multiplier.hpp"
#include "kernels_neon/dense/window_loader.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

constexpr float kMostSteps = 255;  // From a code to its zero point.

// `most_steps` bounds their size before they are rounded.
CodeRange range_of(const Rounding& rounding, float most_steps) {
  return {static_cast<float>(rounding.low - rounding.zero_point),
          static_cast<float>(rounding.high - rounding.zero_point),
          static_cast<std::int16_t>(rounding.low - rounding.zero_point),
          static_cast<Code>(rounding.low),
          static_cast<Code>(rounding.high - rounding.low),
          !(most_steps < 0x1p30F)};
}

// An epilogue without a residual or a table, if its table only changes the codes' scale, zero point
// and bounds, as before a concatenation.
std::optional<CodeEpilogue> as_rescaling(const Requantization& epilogue) {
  const auto& [table, type, quantization] = *epilogue.activation;
  const Rounding before(epilogue.result);
  Rounding after(Codes{type, quantization});
  const auto looked_up = [&](std::int32_t code) -> std::int32_t {
    const Code byte = table[static_cast<Code>(code)];
    return type == DataType::I8 ? static_cast<std::int8_t>(byte) : byte;
  };
  after.low = looked_up(before.low);
  after.high = looked_up(before.high);
  if (after.low > after.high) return std::nullopt;
  const float factor = factor_of(epilogue.result.quantization.scale(), 1, quantization.scale());
  for (std::int32_t code = before.low; code <= before.high; ++code) {
    if (after(static_cast<float>(code - before.zero_point) * factor) != looked_up(code))
      return std::nullopt;
  }
  return CodeEpilogue{DataType::U8, range_of(before, INFINITY), true,
                      range_of(after, kMostSteps * std::abs(factor)), factor};
}

bool rounds_once(const Requantization& epilogue) {
  return size_of(epilogue.result.type) == 1 && !epilogue.residual &&
         !(epilogue.activation && as_rescaling(epilogue));
}

// A `Requantization` as the engines take it. The output has its channels along `Axis`.
template <int Axis>
class CodeEnding {
 public:
  using Element = Code;

  CodeEnding(const Requantization& epilogue, const Signature& signature, const Device& device)
      : has_bias_(has_bias(epilogue, signature.inputs.size())),
        has_residual_(epilogue.residual.has_value()),
        factors_(signature.outputs[0].shape[Axis] + kMostLanes),
        epilogue_{epilogue.result.type} {
    float most_steps = 0;
    for (std::int64_t channel = 0; channel < signature.outputs[0].shape[Axis]; ++channel) {
      factors_[channel] = sum_factor(epilogue, signature.inputs[0], signature.inputs[1], channel);
      most_steps = std::max(most_steps, 0x1p31F * std::abs(factors_[channel]));
    }
    if (size_of(epilogue.result.type) == 1)
      epilogue_ = {DataType::U8, range_of(Rounding(epilogue.result), most_steps)};
    if (has_residual_) {
      const CodeFormula formula = residual_formula(epilogue, signature.inputs.back());
      epilogue_.rescales = true;
      epilogue_.rescaled = range_of(
          formula.rounding, kMostSteps * (std::abs(formula.x_factor) + std::abs(formula.y_factor)));
      epilogue_.product_factor = formula.x_factor;
      epilogue_.residual_factor = formula.y_factor;
      epilogue_.residual = centring_of(signature.inputs.back());
    }
    if (!epilogue.activation) return;
    const auto rescaled = has_residual_ ? std::nullopt : as_rescaling(epilogue);
    if (!rescaled)
      table_.emplace(epilogue.activation->table, kernels<CodeBlockKernels>(device.isa));
    epilogue_ = rescaled.value_or(epilogue_);
  }

  CodeDestination destination(const Invocation& call) const {
    return {.data = call.outputs[0].as<Code>(),
            .stride = 0,
            .bias = has_bias_ ? call.inputs[2].as<std::int32_t>() : nullptr,
            .residual = has_residual_ ? call.inputs.back().as<Code>() : nullptr,
            .factors = factors_.data(),
            .epilogue = &epilogue_};
  }

  const CodeTable* activation() const { return table_ ? &*table_ : nullptr; }

 private:
  static constexpr std::int64_t kMostLanes = 16;

  bool has_bias_;
  bool has_residual_;
  std::vector<float> factors_;
  CodeEpilogue epilogue_;
  std::optional<CodeTable> table_;
};

using CodeEngine = std::unique_ptr<const IEngineOf<Code>>;
using Algorithm = ConvAlgorithm<Code, Operands>;

CodeEngine make_depthwise(bool rounds_once, const ConvGeometry& conv, Operands inputs,
                          const Device& device) {
  if (const auto stacks = stack_kernels(conv, inputs, rounds_once, device))
    return make_stack_engine(*stacks, rounds_once, conv, inputs, device);
  return make_depthwise_engine(conv, code_filters(inputs[0], inputs[1], device), device);
}

CodeEngine make_implicit_gemm(const ConvGeometry& conv, Operands inputs, const Device& device) {
  const Factors<Code> factors = code_factors(inputs, rows_of(conv), device);
  auto loader = make_window_loader(conv, factors.rows, device);
  if (skipping_borders_pays(conv, loader->layout(), factors))
    return make_border_engine(conv, std::move(loader), factors, device);
  return make_gemm_engine(std::move(loader), factors, device);
}

std::string name_of(std::string_view engine, std::string_view dot) {
  return message("int8 {} by {}", engine, dot);
}

Algorithm choose_algorithm(const ConvGeometry& conv, const Requantization& epilogue,
                           const Signature& signature, const Device& device) {
  using enum ConvolutionMethod;
  const ConvolutionMethod wanted = signature.convolution;
  if (conv.is_depthwise() && conv.taps() <= kMostCodeTaps && wanted != GEMM) {
    const auto stacks = stack_kernels(conv, signature.inputs, rounds_once(epilogue), device);
    return {DIRECT, stacks ? name_of("depthwise", stacks->dot) : "int8 depthwise", false,
            std::bind_front(make_depthwise, rounds_once(epilogue))};
  }
  if (wanted == AUTOMATIC || wanted == WINOGRAD) {
    if (const auto form =
            choose_code_winograd(conv, signature.inputs, wanted == WINOGRAD, device)) {
      const std::string engine = message("winograd {0}x{0}", form->outputs);
      return {WINOGRAD, name_of(engine, position_kernels(device).dot),
              conv.window.stride[kPixels] > 1, std::bind_front(make_code_winograd_engine, *form)};
    }
  }
  return {GEMM,
          name_of("implicit gemm", code_kernels(signature.inputs, rows_of(conv), device).dot.name),
          true, make_implicit_gemm};
}

}  // namespace

template <>
Selection select(const QuantizedConv& op, Signature signature, const Device& device) {
  const Algorithm algorithm =
      choose_algorithm(geometry_of(op.conv, signature), op.epilogue, signature, device);
  if (algorithm.method == ConvolutionMethod::DIRECT &&
      signature.outputs[0].shape[1] > op.conv.groups) {
    QuantizedConv plain = op;
    plain.conv.groups = signature.outputs[0].shape[1];
    return select_with_multiplier(std::move(signature), device, [&](Signature repeated) {
      return select(plain, std::move(repeated), device);
    });
  }
  algorithm.settle(op.epilogue.residual.has_value(), signature);
  const double operations = op.operations(signature);
  return select_dense_function<CodeEnding<1>>(
      algorithm.name, std::move(signature), op.epilogue, operations, device,
      [=, conv = op.conv](const Signature& accepted) {
        return algorithm.make_engine(geometry_of(conv, accepted), accepted.inputs, device);
      });
}

template <>
Selection select(const QuantizedMatMul& op, Signature signature, const Device& device) {
  const MatMul matmul{op.transpose_b, {.residual = op.epilogue.residual.has_value()}};
  settle_matrix_layouts(matmul.epilogue.residual, signature);
  const RowShape rows{rows_per_matrix(signature), signature.outputs[0].shape[-1],
                      signature.inputs[0].shape[-1]};
  std::string name = name_of("gemm", code_kernels(signature.inputs, rows, device).dot.name);
  const double operations = op.operations(signature);
  return select_dense_function<CodeEnding<-1>>(
      std::move(name), std::move(signature), op.epilogue, operations, device,
      [=](const Signature& accepted) {
        const Factors<Code> factors = code_factors(accepted.inputs, rows, device);
        return make_gemm_engine(make_matrix_loader(matmul, accepted, factors.rows, device), factors,
                                device);
      });
}

}  // namespace weft::cpu
