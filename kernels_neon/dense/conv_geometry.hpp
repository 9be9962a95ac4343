#pragma once

#include <weft/operators/conv.hpp>

#include "compute/window.hpp"
#include "kernels_neon/dense/engine.hpp"
#include "kernels_neon/dense/pack_kernels.hpp"

namespace weft::cpu {

// The spatial axes of a `ConvGeometry`.
inline constexpr int kPlanes = 0;
inline constexpr int kLines = 1;
inline constexpr int kPixels = 2;

// With more channels, transposing the input first costs less than reading it plane by plane.
inline constexpr std::int64_t kMostPlanarChannels = 4;

// A convolution as the engines see it: always three spatial axes, and an output that is a matrix of
// pixels by channels.
struct ConvGeometry {
  Window window;
  std::int64_t images;
  std::int64_t groups;
  std::int64_t channels;  // Per group.
  std::int64_t filters;   // Per group.

  std::int64_t image_stride;  // Of the input.
  std::int64_t channel_stride;
  Strides input_strides;       // Per spatial axis.
  std::int64_t output_stride;  // From pixel to pixel.
  std::int64_t residual_stride;
  bool taps_innermost;  // The weights are row-major; otherwise they are channels last.
  bool constant_weights;
  ConvFusion fusion = ConvFusion::NONE;

  std::int64_t taps() const { return window.size.product(); }
  std::int64_t output_pixels() const { return images * window.output.product(); }

  // The filters of one group, to be packed tap by tap.
  template <class T>
  WeightMatrixOf<T> filters_of(std::int64_t group, const T* weights) const {
    const std::int64_t depth = channels * taps();
    return {weights + group * filters * depth, depth, 1, filters, depth,
            taps_innermost ? taps() : 1};
  }

  // The output from this pixel and this channel on.
  template <class T>
  DestinationOf<T> output_from(const DenseTensorsOf<T>& tensors, std::int64_t pixel,
                               std::int64_t channel) const {
    DestinationOf<T> to = tensors.output;
    to.stride = output_stride;
    to.residual_stride = residual_stride;
    return to.from(pixel, channel);
  }

  bool is_depthwise() const { return channels == 1 && groups > 1; }
  bool is_padded() const;
  // Whether each output pixel has the input pixel at the same place as its window.
  bool is_pointwise() const;
};

// Asks for adjacent channels and one stride from pixel to pixel, which it gives.
std::int64_t want_matrix_of_pixels(TensorInfo& tensor);

// Asks for the layouts that `geometry_of` describes. An engine that `reads_planes` also takes an
// input of a few channels whose pixels are adjacent.
void settle_layouts(bool has_residual, bool reads_planes, Signature& signature);

ConvGeometry geometry_of(const Conv& conv, const Signature& signature);

}  // namespace weft::cpu
