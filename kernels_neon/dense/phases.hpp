// A convolution of stride s is one of stride 1, with a smaller filter, over an image whose pixels
// each hold s x s of the input's as channels: [channel][line][pixel].
#pragma once

#include <vector>

#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/winograd_kernels.hpp"

namespace weft::cpu {

// For a square window with one stride.
class Phases {
 public:
  explicit Phases(const ConvGeometry& conv)
      : stride_(conv.window.stride[kPixels]),
        taps_(conv.window.size[kPixels]),
        channels_(conv.channels),
        channel_stride_(conv.channel_stride) {}

  bool is_strided() const { return stride_ > 1; }
  std::int64_t size() const { return ceil_div(taps_, stride_); }
  std::int64_t channels() const { return channels_ * stride_ * stride_; }

  // The same filters over that image, held by `storage` if they differ. Zeros fill them up.
  WeightMatrix filters(const WeightMatrix& weights, std::vector<float>& storage) const;
  // That image from the corner of `tile` on: the input itself, or else a copy in `staging` of so
  // many lines and pixels.
  InputTile image(const InputTile& tile, std::int64_t lines, std::int64_t pixels,
                  float* staging) const;

 private:
  std::int64_t stride_;
  std::int64_t taps_;  // Along one axis.
  std::int64_t channels_;
  std::int64_t channel_stride_;
};

}  // namespace weft::cpu
