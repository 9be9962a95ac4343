#include "kernels_neon/dense/planar_depthwise.hpp"

#include <cstring>

#include "compute/addressable.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dense/planar_depthwise_kernels.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

using Kernel = decltype(PlanarDepthwiseKernels::Form::convolve);

// Null if there is none.
Kernel kernel_for(const Window& window, const Device& device) {
  for (const auto& [size, step, convolve] : kernels<PlanarDepthwiseKernels>(device.isa).forms) {
    if (size == window.size[kLines] && step == window.stride[kLines]) return convolve;
  }
  return nullptr;
}

// On a Zen 3, two transposes cost less than lines of 9 pixels waste, and as much as those of 14.
bool fills_vectors(std::int64_t pixels, const Device& device) {
  const std::int64_t lanes = kernels<PackKernels>(device.isa).lanes;
  return pixels >= lanes && 4 * pixels >= 3 * round_up(pixels, lanes);
}

// A block is some lines of an image, and its cells are the channels. Scratch holds the frame, whose
// zeros they share.
class PlanarDepthwiseEngine final : public IEngine {
 public:
  PlanarDepthwiseEngine(const ConvGeometry& conv, const Device& device)
      : conv_(conv),
        window_(conv_.window),
        convolve_(kernel_for(window_, device)),
        phase_floats_(phase_floats(kernels<PackKernels>(device.isa).lanes)),
        lines_(conv.images, window_.output[kLines], PlanarBand::kTileLines,
               device.l1_bytes / 2 / (window_.stride[kLines] * line_bytes())) {}

  Packing packing() const override { return {"f32 as it is", conv_.groups * conv_.taps(), 1}; }

  void pack(std::int64_t /*piece*/, const float* weights, float* packed) const override {
    std::memcpy(packed, weights, conv_.groups * conv_.taps() * sizeof(float));
  }

  Grid grid() const override { return {lines_.count(), conv_.groups, addressable(frame_bytes())}; }

  void load(std::int64_t /*block*/, const DenseTensors& /*tensors*/,
            std::byte* scratch) const override {
    std::memset(scratch, 0, frame_bytes());
  }

  void compute(std::int64_t block, std::int64_t channel, const DenseTensors& tensors,
               std::byte* scratch) const override {
    const Range lines = lines_[block];
    const std::int64_t height = window_.output[kLines];
    const std::int64_t width = window_.output[kPixels];
    const std::int64_t image = lines.begin / height;
    const std::int64_t top = window_.source(kLines, lines.begin % height, 0);
    const Range inside{std::max<std::int64_t>(top, 0),
                       std::min(top + lines_read_by(lines.size()), window_.input[kLines])};
    const std::int64_t first =
        ((image * conv_.groups + channel) * height + lines.begin % height) * width;
    Destination to = tensors.output;
    to.stride = to.residual_stride = width;
    to.bias = moved(to.bias, channel);
    to.skip(first, first);
    convolve_({.input = tensors.input + image * conv_.image_stride +
                        channel * conv_.channel_stride + inside.begin * conv_.input_strides[kLines],
               .input_stride = conv_.input_strides[kLines],
               .input_lines = inside.size(),
               .input_pixels = window_.input[kPixels],
               .lines_before = inside.begin - top,
               .pixels_before = window_.before[kPixels],
               .phases = window_.stride[kPixels],
               .frame = Buffer{scratch}.as<float>(),
               .phase_floats = phase_floats_,
               .weights = tensors.weights + channel * conv_.taps(),
               .columns = window_.size[kPixels],
               .to = to,
               .lines = lines.size(),
               .pixels = width});
    tensors.activate(to, lines.size(), width);
  }

 private:
  // Windows and the input both end within one stride of the last pixel that is read.
  std::int64_t phase_floats(std::int64_t lanes) const {
    return round_up(window_.output[kPixels] + window_.size[kPixels], lanes) + lanes;
  }
  std::int64_t lines_read_by(std::int64_t lines) const {
    return (lines - 1) * window_.stride[kLines] + window_.size[kLines];
  }
  std::int64_t line_bytes() const {
    return window_.stride[kPixels] * phase_floats_ * sizeof(float);
  }
  std::int64_t frame_bytes() const {
    return lines_read_by(round_up(lines_.largest(), PlanarBand::kTileLines)) * line_bytes();
  }

  ConvGeometry conv_;
  const Window& window_;
  Kernel convolve_;
  std::int64_t phase_floats_;
  RowBlocks lines_;
};

}  // namespace

bool suits_planar_depthwise(const Conv& conv, const Signature& signature, const Device& device) {
  const auto is_row_major = [](const TensorInfo& tensor) {
    return tensor.same_layout(tensor.row_major());
  };
  const ConvGeometry geometry = geometry_of(conv, signature);
  const Window& window = geometry.window;
  return geometry.is_depthwise() && geometry.filters == 1 && signature.outputs[0].rank() == 4 &&
         geometry.input_strides[kPixels] == 1 && is_row_major(signature.outputs[0]) &&
         (!conv.epilogue.residual || is_row_major(signature.inputs.back())) &&
         window.dilation == Dims{1, 1, 1} && window.stride[kPixels] <= 2 &&
         fills_vectors(window.output[kPixels], device) && kernel_for(window, device) != nullptr;
}

std::unique_ptr<const IEngine> make_planar_depthwise_engine(const ConvGeometry& conv,
                                                            const Device& device) {
  return std::make_unique<PlanarDepthwiseEngine>(conv, device);
}

}  // namespace weft::cpu
