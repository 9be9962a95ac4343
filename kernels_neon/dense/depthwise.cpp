#include "kernels_neon/dense/depthwise.hpp"

#include "compute/message.hpp"
#include "kernels_neon/dense/depthwise_kernels.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// A block is one tile high. Its cells lie side by side, each with every channel.
class DepthwiseEngine final : public IEngine {
 public:
  DepthwiseEngine(const ConvGeometry& conv, const Device& device)
      : conv_(conv),
        packer_(kernels<PackKernels>(device.isa)),
        kernels_(kernels<DepthwiseKernels>(device.isa)),
        filters_(conv.groups * conv.filters),
        lines_(conv.images * conv.window.output[kPlanes], conv.window.output[kLines],
               kernels_.tile_lines, kernels_.tile_lines),
        pixels_(1, conv.window.output[kPixels], kernels_.tile_pixels,
                device.l2_bytes / 16 / (filters_ * sizeof(float))) {}

  Packing packing() const override {
    const std::int64_t vectors = ceil_div(filters_, packer_.lanes);
    return {message("f32 depthwise in {} lanes", packer_.lanes), vectors * vector_floats(),
            vectors};
  }

  void pack(std::int64_t vector, const float* weights, float* packed) const override {
    WeightMatrix source = conv_.filters_of(0, weights);
    source.columns = std::min(filters_, packer_.lanes);
    source.data +=
        std::min(vector * packer_.lanes, filters_ - source.columns) * source.column_stride;
    packer_.pack(source, packed + vector * vector_floats(), packer_.lanes);
  }

  Grid grid() const override { return {lines_.count(), pixels_.count(), 0}; }

  // A tile reads for all its lines, even past the last one.
  std::optional<Reach> reach(std::int64_t block) const override {
    const Window& window = conv_.window;
    if (!is_flat(window)) return std::nullopt;
    const Range lines = lines_[block];
    return reach_of(window,
                    {lines.begin * window.output[kPixels], lines.end * window.output[kPixels]},
                    (kernels_.tile_lines - lines.size()) * window.stride[kLines]);
  }

  void compute(std::int64_t block, std::int64_t cell, const DenseTensors& tensors,
               std::byte* /*scratch*/) const override {
    const Shape& output = conv_.window.output;
    const Range lines = lines_[block];
    const Range pixels = pixels_[cell];
    const std::int64_t plane = lines.begin / output[kLines];
    const Destination to =
        conv_.output_from(tensors, lines.begin * output[kPixels] + pixels.begin, 0);
    kernels_.convolve({.image = tensors.input + plane / output[kPlanes] * conv_.image_stride,
                       .planes = axis_of(kPlanes, plane % output[kPlanes], 1),
                       .lines = axis_of(kLines, lines.begin % output[kLines], lines.size()),
                       .pixels = axis_of(kPixels, pixels.begin, pixels.size()),
                       .weights = tensors.weights,
                       .filters = filters_,
                       .multiplier = conv_.filters,
                       .to = to,
                       .line_pixels = output[kPixels]});
    for (std::int64_t line = 0; line < lines.size(); ++line) {
      tensors.activate(to.from(line * output[kPixels], 0), pixels.size(), filters_);
    }
  }

 private:
  std::int64_t vector_floats() const { return conv_.taps() * packer_.lanes; }

  SlidingAxis axis_of(int axis, std::int64_t first_output, std::int64_t outputs) const {
    const Window& window = conv_.window;
    return {.extent = window.input[axis],
            .stride = conv_.input_strides[axis],
            .first = window.source(axis, first_output, 0),
            .step = window.stride[axis],
            .size = window.size[axis],
            .dilation = window.dilation[axis],
            .outputs = outputs};
  }

  ConvGeometry conv_;
  PackKernels packer_;
  DepthwiseKernels kernels_;
  std::int64_t filters_;
  RowBlocks lines_;
  RowBlocks pixels_;
};

}  // namespace

std::unique_ptr<const IEngine> make_depthwise_engine(const ConvGeometry& conv,
                                                     const Device& device) {
  return std::make_unique<DepthwiseEngine>(conv, device);
}

}  // namespace weft::cpu
