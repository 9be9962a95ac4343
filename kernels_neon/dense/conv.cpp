#include "compute/dense/conv.hpp"

#include "compute/message.hpp"
#include "kernels_neon/dense/conv_cost.hpp"
#include "kernels_neon/dense/depthwise.hpp"
#include "kernels_neon/dense/phases.hpp"
#include "kernels_neon/dense/row_product.hpp"
#include "kernels_neon/dense/window_loader.hpp"
#include "kernels_neon/dense/winograd.hpp"
#include "kernels_neon/elementwise/in_float32.hpp"

namespace weft::cpu {
namespace {

// With more channels, transposing the input first costs less than reading it plane by plane.
constexpr std::int64_t kMostPlanarChannels = 4;

// The stride from pixel to pixel through all images, if there is one.
std::optional<std::int64_t> pixel_stride(const TensorInfo& tensor) {
  Dims axes{0};
  for (int axis = 2; axis < tensor.rank(); ++axis) axes.push_back(axis);
  return flat_stride(tensor, axes);
}

bool has_adjacent(const TensorInfo& tensor, int axis) { return flat_stride(tensor, {axis}) == 1; }

void want_matrix_of_pixels(TensorInfo& tensor) {
  if (!has_adjacent(tensor, 1) || !pixel_stride(tensor)) tensor = tensor.channels_last();
}

// Asks for the layouts that `geometry_of` describes.
void settle_layouts(const Conv& conv, bool reads_planes, Signature& signature) {
  Operand& x = signature.inputs[0];
  Operand& weights = signature.inputs[1];
  const bool planar = reads_planes && !has_adjacent(x, 1) && has_adjacent(x, -1) &&
                      x.shape[1] <= kMostPlanarChannels;
  if (!planar && !has_adjacent(x, 1)) x.lay_out_as(x.channels_last());
  if (planar || !weights.same_layout(weights.channels_last()))
    weights.lay_out_as(weights.row_major());
  want_matrix_of_pixels(signature.outputs[0]);
  if (conv.epilogue.residual) want_matrix_of_pixels(signature.inputs.back());
}

ConvGeometry geometry_of(const Conv& conv, const Signature& signature) {
  const Operand& x = signature.inputs[0];
  const Operand& weights = signature.inputs[1];
  Strides strides = Dims::filled(5 - x.rank(), 0);
  for (int axis = 2; axis < x.rank(); ++axis) strides.push_back(x.strides[axis]);
  return {.window = conv_window(conv, x.shape, weights.shape).with_rank(3),
          .images = x.shape[0],
          .groups = conv.groups,
          .channels = weights.shape[1],
          .filters = weights.shape[0] / conv.groups,
          .image_stride = x.strides[0],
          .channel_stride = *flat_stride(x, {1}),
          .input_strides = strides,
          .output_stride = pixel_stride(signature.outputs[0]).value_or(0),
          .residual_stride = pixel_stride(signature.inputs.back()).value_or(0),
          .taps_innermost = weights.same_layout(weights.row_major()),
          .constant_weights = weights.constant != nullptr};
}

struct Algorithm {
  ConvolutionMethod method;
  std::string name;
  bool reads_planes;
  std::function<std::unique_ptr<const IEngine>(const ConvGeometry&, const Device&)> make_engine;
};

std::unique_ptr<const IEngine> make_implicit_gemm(bool paired, const ConvGeometry& conv,
                                                  const Device& device) {
  return make_gemm_engine(make_window_loader(conv, device), paired, device);
}

bool is_single_pixel(const ConvGeometry& conv) {
  return conv.output_pixels() == 1 && conv.taps() == 1 && conv.window.input.product() == 1 &&
         conv.window.before == Dims{0, 0, 0};
}

std::unique_ptr<const IEngine> make_row_product(const ConvGeometry& conv, const Device& device) {
  return make_row_product_engine(make_window_loader(conv, device), false, device);
}

// A method that does not apply gives way to the fastest one that does, Winograd apart.
Algorithm choose_algorithm(const ConvGeometry& conv, ConvolutionMethod wanted,
                           const Device& device) {
  using enum ConvolutionMethod;
  if (conv.channels == 1 && conv.groups > 1 && wanted != GEMM) {
    return {DIRECT, "depthwise", false, make_depthwise_engine};
  }
  if (conv.constant_weights && is_single_pixel(conv))
    return {GEMM, "row product", false, make_row_product};
  if (wanted == AUTOMATIC || wanted == WINOGRAD) {
    if (const auto winograd = choose_winograd(conv, wanted == WINOGRAD, device)) {
      return {WINOGRAD, winograd->name(), Phases(conv).is_strided(),
              std::bind_front(make_winograd_engine, *winograd)};
    }
  }
  // A paired product has no method of its own: asking for GEMM is how to get a plain one.
  if (wanted == AUTOMATIC && gemm_time_share(conv, device) < 1) {
    return {AUTOMATIC, "paired implicit gemm", true, std::bind_front(make_implicit_gemm, true)};
  }
  return {GEMM, "implicit gemm", true, std::bind_front(make_implicit_gemm, false)};
}

}  // namespace

template <>
Selection select(const Conv& conv, Signature signature, const Device& device) {
  if (has_narrow_floats(signature)) {
    return select_in_float32(std::move(signature), device.isa,
                             [&](Signature wide) { return select(conv, std::move(wide), device); });
  }
  if (std::string refusal = dense_refusal(signature); !refusal.empty()) return {std::move(refusal)};
  const Algorithm algorithm =
      choose_algorithm(geometry_of(conv, signature), signature.convolution, device);
  signature.convolution = algorithm.method;
  settle_layouts(conv, algorithm.reads_planes, signature);
  const double operations = conv.operations(signature);
  return select_engine(algorithm.name, std::move(signature), conv.epilogue, operations, device,
                       [=](const Signature& accepted) {
                         return algorithm.make_engine(geometry_of(conv, accepted), device);
                       });
}

}  // namespace weft::cpu
