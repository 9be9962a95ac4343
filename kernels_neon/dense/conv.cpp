#include "compute/message.hpp"
#include "kernels_neon/dense/conv_algorithm.hpp"
#include "kernels_neon/dense/conv_cost.hpp"
#include "kernels_neon/dense/depthwise.hpp"
#include "kernels_neon/dense/half_factors.hpp"
#include "kernels_neon/dense/multiplier.hpp"
#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/phases.hpp"
#include "kernels_neon/dense/planar_depthwise.hpp"
#include "kernels_neon/dense/row_product.hpp"
#include "kernels_neon/dense/sparse_gemm.hpp"
#include "kernels_neon/dense/window_loader.hpp"
#include "kernels_neon/dense/winograd.hpp"
#include "kernels_neon/elementwise/in_float32.hpp"

namespace weft::cpu {
namespace {

using Algorithm = ConvAlgorithm<float>;

std::unique_ptr<const IEngine> make_sparse_gemm(const Factors<float>& factors,
                                                const ConvGeometry& conv, const Device& device) {
  return make_sparse_gemm_engine(make_window_loader<float>(conv, factors.rows, device), factors,
                                 device);
}

std::unique_ptr<const IEngine> make_implicit_gemm(const Factors<float>& factors,
                                                  const ConvGeometry& conv, const Device& device) {
  return make_gemm_engine(make_window_loader(conv, factors.rows, device), factors, device);
}

bool is_single_pixel(const ConvGeometry& conv) {
  return conv.output_pixels() == 1 && conv.taps() == 1 && conv.window.input.product() == 1 &&
         conv.window.before == Dims{0, 0, 0};
}

std::unique_ptr<const IEngine> make_row_product(const ConvGeometry& conv, const Device& device) {
  return make_row_product_engine(make_window_loader<float>(conv, {}, device), false, device);
}

std::unique_ptr<const IEngine> make_depthwise(const ConvGeometry& conv, const Device& device) {
  return make_depthwise_engine(conv, float_filters(device), device);
}

// A method that does not apply gives way to the fastest one that does, Winograd apart. That stays
// in float32, where it mostly saves more than 16-bit products do.
Algorithm choose_algorithm(const ConvGeometry& conv, ConvolutionMethod wanted, Precision precision,
                           const Device& device) {
  using enum ConvolutionMethod;
  if (conv.is_depthwise() && wanted != GEMM) {
    return {DIRECT, "depthwise", false, make_depthwise};
  }
  const auto halves = half_factors(precision, conv.channels, device);
  if (!halves && conv.constant_weights && is_single_pixel(conv))
    return {GEMM, "row product", false, make_row_product};
  if (wanted == AUTOMATIC || wanted == WINOGRAD) {
    const bool in_bfloat16 = halves && precision == Precision::BF16;
    if (const auto winograd = choose_winograd(conv, wanted == WINOGRAD, in_bfloat16, device)) {
      return {WINOGRAD, winograd->name(), Phases(conv).is_strided(),
              std::bind_front(make_winograd_engine, *winograd)};
    }
  }
  if (halves) {
    return {GEMM, "implicit gemm by " + halves->format, true,
            std::bind_front(make_implicit_gemm, *halves), precision};
  }
  // A paired product has no method of its own: asking for GEMM is how to get a plain one.
  if (wanted == AUTOMATIC && gemm_time_share(conv, device) < 1) {
    return {AUTOMATIC, "paired implicit gemm", true,
            std::bind_front(make_sparse_gemm, paired_factors(conv.filters, device))};
  }
  if (conv.constant_weights) {
    return {GEMM, "implicit gemm", true,
            std::bind_front(make_sparse_gemm, constant_factors(conv.filters, wanted, device))};
  }
  return {GEMM, "implicit gemm", true,
          std::bind_front(make_implicit_gemm, plain_factors(wanted, device))};
}

Selection select_algorithm(const Algorithm& algorithm, const Conv& conv,
                           const FusedEpilogue& epilogue, Signature signature,
                           const Device& device) {
  signature.precision = algorithm.precision;
  algorithm.settle(conv.epilogue.residual, signature);
  const double operations = conv.operations(signature);
  return select_engine(algorithm.name, std::move(signature), epilogue, operations, device,
                       [=, fusion = epilogue.fusion](const Signature& accepted) {
                         ConvGeometry geometry = geometry_of(conv, accepted);
                         geometry.fusion = fusion;
                         return algorithm.make_engine(geometry, device);
                       });
}

Selection select_planar_depthwise(const Conv& conv, Signature signature, const Device& device) {
  signature.precision = Precision::F32;
  signature.convolution = ConvolutionMethod::DIRECT;
  signature.inputs[1].lay_out_as(signature.inputs[1].row_major());
  const double operations = conv.operations(signature);
  return select_engine("planar depthwise", std::move(signature), {conv.epilogue}, operations,
                       device, [=](const Signature& accepted) {
                         return make_planar_depthwise_engine(geometry_of(conv, accepted), device);
                       });
}

}  // namespace

template <>
Selection select(const Conv& conv, Signature signature, const Device& device) {
  if (has_narrow_floats(signature)) {
    signature.precision = precision_for(signature);
    return select_in_float32(std::move(signature), device.isa,
                             [&](Signature wide) { return select(conv, std::move(wide), device); });
  }
  if (std::string refusal = dense_refusal(signature); !refusal.empty()) return {std::move(refusal)};
  if (signature.convolution != ConvolutionMethod::GEMM &&
      suits_planar_depthwise(conv, signature, device))
    return select_planar_depthwise(conv, std::move(signature), device);
  const Algorithm algorithm = choose_algorithm(geometry_of(conv, signature), signature.convolution,
                                               signature.precision, device);
  if (algorithm.method == ConvolutionMethod::DIRECT &&
      signature.outputs[0].shape[1] > conv.groups) {
    Conv plain = conv;
    plain.groups = signature.outputs[0].shape[1];
    return select_with_multiplier(std::move(signature), device, [&](Signature repeated) {
      return select(plain, std::move(repeated), device);
    });
  }
  return select_algorithm(algorithm, conv, {conv.epilogue}, std::move(signature), device);
}

bool can_fuse(const Conv& conv, ConvFusion fusion, const Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  if (output.type != DataType::F32 || output.rank() != 4 || output.count() == 0) return false;
  const ConvGeometry geometry = geometry_of(conv, signature);
  if (fusion == ConvFusion::AVERAGED) {
    return geometry.is_depthwise() && geometry.filters == 1 &&
           signature.convolution != ConvolutionMethod::GEMM;
  }
  if (geometry.groups > 1 || !geometry.is_pointwise()) return false;
  return fusion == ConvFusion::SHUFFLED ||
         (geometry.images == 1 && geometry.output_pixels() > 1 && geometry.channels > 0 &&
          signature.precision == Precision::F32);
}

Selection select_fused(const Conv& conv, ConvFusion fusion, Signature signature,
                       const Device& device) {
  const auto without_extras = [fusion](Signature whole) {
    if (fusion != ConvFusion::AVERAGED) whole.inputs.pop_back();
    if (fusion != ConvFusion::GATED) whole.outputs.pop_back();
    return whole;
  };
  FusedEpilogue epilogue{conv.epilogue, fusion};
  if (fusion == ConvFusion::GATED) {
    want_matrix_of_pixels(signature.inputs[0]);
  } else {
    for (TensorInfo& output : signature.outputs) output = output.channels_last();
  }
  if (fusion != ConvFusion::AVERAGED)
    epilogue.partner_stride = want_matrix_of_pixels(signature.inputs.back());

  const Signature plain = without_extras(signature);
  Selection selection = select_algorithm(
      choose_algorithm(geometry_of(conv, plain), plain.convolution, plain.precision, device), conv,
      epilogue, plain, device);
  if (fusion != ConvFusion::AVERAGED) selection.signature.inputs.push_back(signature.inputs.back());
  if (fusion != ConvFusion::GATED) selection.signature.outputs.push_back(signature.outputs.back());
  selection.kernel += fusion == ConvFusion::GATED      ? ", gated"
                      : fusion == ConvFusion::SHUFFLED ? ", shuffled"
                                                       : ", averaged";
  selection.make = [make_plain = selection.make, without_extras](const Signature& accepted) {
    return make_plain(without_extras(accepted));
  };
  return selection;
}

}  // namespace weft::cpu
