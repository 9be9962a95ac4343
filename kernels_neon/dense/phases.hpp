// A convolution of stride s is one of stride 1, with a smaller filter, over an image whose pixels
// each hold s x s of the input's as channels: [channel][line][pixel].
//
// With a stride of 2 and many channels that image is never made. Its channels are then
// [view][channel], and each of the four views is one phase of the input as it lies.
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
  bool is_copied() const { return is_strided() && views() == 1; }
  std::int64_t views() const { return view_stride() * view_stride(); }
  // From one pixel of a view to the next, in pixels of the `image`.
  std::int64_t view_stride() const {
    return stride_ == 2 && channels_ > kMostPlanarChannels ? 2 : 1;
  }

  // The channels whose filters are not all zero in their last line, or last column, or both.
  Range channels_at(bool last_line, bool last_column) const;
  // Their number, summed over the positions of a tile.
  std::int64_t live_steps(std::int64_t span) const;

  // The same filters over that image, held by `storage` if they differ. Zeros fill them up.
  template <class T>
  WeightMatrixOf<T> filters(const WeightMatrixOf<T>& weights, std::vector<T>& storage,
                            T zero = 0) const;
  // That image from the corner of `tile` on: if it `is_copied`, so many lines and pixels in
  // `staging`, or else the input itself.
  template <class T>
  InputTileOf<T> image(const InputTileOf<T>& tile, std::int64_t lines, std::int64_t pixels,
                       T* staging, T zero = 0) const;
  // `image` is what the function above gives.
  InputTile view(const InputTile& image, std::int64_t index) const;

 private:
  std::int64_t channel_of(std::int64_t channel, std::int64_t line, std::int64_t pixel) const;

  std::int64_t stride_;
  std::int64_t taps_;  // Along one axis.
  std::int64_t channels_;
  std::int64_t channel_stride_;
};

}  // namespace weft::cpu
