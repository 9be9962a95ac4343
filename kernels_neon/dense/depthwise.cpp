#include "kernels_neon/dense/depthwise.hpp"

#include "compute/addressable.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dense/code_table.hpp"
#include "kernels_neon/dense/depthwise_staging.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// A block is one tile high, unless it is staged. Its cells lie side by side, each with every
// channel.
template <class T>
class DepthwiseEngine final : public IEngineOf<T> {
 public:
  DepthwiseEngine(const ConvGeometry& conv, const DepthwiseFilters<T>& filters,
                  const Device& device)
      : conv_(conv),
        kernels_(filters.kernels),
        pack_(filters.pack),
        centring_(filters.centring),
        lanes_(kernels<PackKernels>(device.isa).lanes),
        filters_(conv.groups),
        is_staged_(Staging::pays(conv, device)),
        lines_(conv.images * conv.window.output[kPlanes], conv.window.output[kLines],
               kernels_.tile_lines, most_lines()),
        pixels_(1, conv.window.output[kPixels], kernels_.tile_pixels, most_pixels(device)) {}

  Packing packing() const override {
    const std::int64_t vectors = ceil_div(filters_, lanes_);
    return {message("f32 depthwise in {} lanes, over {}", lanes_, depthwise_unit(centring_)),
            vectors * vector_floats(), vectors};
  }

  void pack(std::int64_t vector, const T* weights, float* packed) const override {
    WeightMatrixOf<T> source = conv_.filters_of(0, weights);
    source.columns = std::min(filters_, lanes_);
    const std::int64_t first = std::min(vector * lanes_, filters_ - source.columns);
    source.data += first * source.column_stride;
    pack_({.weights = source,
           .first_filter = first,
           .run = source.depth,
           .to = packed + vector * vector_floats(),
           .depth = source.depth,
           .width = lanes_});
  }

  Grid grid() const override {
    return {
        lines_.count(), pixels_.count(),
        is_staged_ ? addressable(Staging::bytes(conv_, lines_.largest(), pixels_.largest())) : 0};
  }

  // A tile reads for all its lines, even past the last one.
  std::optional<Reach> reach(std::int64_t block) const override {
    const Window& window = conv_.window;
    if (!is_flat(window)) return std::nullopt;
    const Range lines = lines_[block];
    return reach_of(
        window, {lines.begin * window.output[kPixels], lines.end * window.output[kPixels]},
        (round_up(lines.size(), kernels_.tile_lines) - lines.size()) * window.stride[kLines]);
  }

  void compute(std::int64_t block, std::int64_t cell, const DenseTensorsOf<T>& tensors,
               std::byte* scratch) const override {
    const Shape& output = conv_.window.output;
    const Range lines = lines_[block];
    const Range pixels = pixels_[cell];
    const std::int64_t plane = lines.begin / output[kLines];
    const DestinationOf<T> to =
        conv_.output_from(tensors, lines.begin * output[kPixels] + pixels.begin, 0);
    const DepthwiseBand<T> band{
        .image = tensors.input + plane / output[kPlanes] * conv_.image_stride,
        .centring = centring_,
        .planes = sliding_axis(conv_, kPlanes, plane % output[kPlanes], 1),
        .lines = sliding_axis(conv_, kLines, lines.begin % output[kLines], lines.size()),
        .pixels = sliding_axis(conv_, kPixels, pixels.begin, pixels.size()),
        .weights = tensors.weights,
        .filters = filters_,
        .to = to,
        .line_pixels = output[kPixels]};
    if (is_staged_) {
      convolve_by_slabs(band, Buffer{scratch}.as<T>());
    } else {
      kernels_.convolve(band);
    }
    for (std::int64_t line = 0; line < lines.size(); ++line) {
      tensors.activate(to.from(line * output[kPixels], 0), pixels.size(), filters_);
    }
  }

 private:
  using Staging = DepthwiseStaging<T>;

  // A small image still has two blocks, for two threads.
  std::int64_t most_lines() const {
    if (!is_staged_) return kernels_.tile_lines;
    return std::min(Staging::kMostLines, ceil_div(conv_.window.output[kLines], 2));
  }

  std::int64_t most_pixels(const Device& device) const {
    if (conv_.fusion == ConvFusion::AVERAGED) return INT32_MAX;
    return is_staged_ ? Staging::kMostPixels : device.l2_bytes / 16 / (filters_ * sizeof(T));
  }

  void convolve_by_slabs(const DepthwiseBand<T>& whole, T* room) const {
    for (std::int64_t index = 0; index < Staging::slabs(filters_); ++index) {
      const Range slab = Staging::slab(index, filters_);
      DepthwiseBand<T> band = whole;
      band.image += slab.begin;
      band.weights += slab.begin / lanes_ * vector_floats();
      band.filters = slab.size();
      band.to = whole.to.from(0, slab.begin);
      Staging::stage(band, room);
      kernels_.convolve(band);
    }
  }

  std::int64_t vector_floats() const { return (conv_.taps() + (kIsCode<T> ? 1 : 0)) * lanes_; }

  ConvGeometry conv_;
  DepthwiseKernels<T> kernels_;
  std::function<void(const Panel<T>&)> pack_;
  Centring centring_;
  std::int64_t lanes_;
  std::int64_t filters_;
  bool is_staged_;
  RowBlocks lines_;
  RowBlocks pixels_;
};

}  // namespace

SlidingAxis sliding_axis(const ConvGeometry& conv, int axis, std::int64_t first_output,
                         std::int64_t outputs) {
  const Window& window = conv.window;
  return {.extent = window.input[axis],
          .stride = conv.input_strides[axis],
          .first = window.source(axis, first_output, 0),
          .step = window.stride[axis],
          .size = window.size[axis],
          .dilation = window.dilation[axis],
          .outputs = outputs};
}

DepthwiseFilters<float> float_filters(const Device& device) {
  return {kernels<DepthwiseKernels<float>>(device.isa), float_factors(false, device).pack};
}

template <class T>
std::unique_ptr<const IEngineOf<T>> make_depthwise_engine(const ConvGeometry& conv,
                                                          const DepthwiseFilters<T>& filters,
                                                          const Device& device) {
  return std::make_unique<DepthwiseEngine<T>>(conv, filters, device);
}

template std::unique_ptr<const IEngine> make_depthwise_engine(const ConvGeometry&,
                                                              const DepthwiseFilters<float>&,
                                                              const Device&);
template std::unique_ptr<const IEngineOf<Code>> make_depthwise_engine(const ConvGeometry&,
                                                                      const DepthwiseFilters<Code>&,
                                                                      const Device&);

}  // namespace weft::cpu
