// Where the tiles of a Winograd convolution lie. Under a dilation d, a tile takes every d-th pixel,
// and d tiles along each axis share a stretch of the image.
#pragma once

#include <algorithm>
#include <span>

#include "kernels_neon/cache_line.hpp"
#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/engine.hpp"
#include "kernels_neon/dense/winograd_kernels.hpp"

namespace weft::cpu {

// An odd number of cache lines, so that the positions of a tile fall in different cache sets.
inline std::int64_t position_stride(std::int64_t floats) {
  return (ceil_div(floats, kLineFloats) | 1) * kLineFloats;
}

// The same corner in an image of every `step`-th line and pixel.
template <class T>
InputTileOf<T> thinned(const InputTileOf<T>& tile, std::int64_t step) {
  const std::int64_t y = (tile.top % step + step) % step;
  const std::int64_t x = (tile.left % step + step) % step;
  return {.image = tile.image + y * tile.line_stride + x * tile.pixel_stride,
          .line_stride = tile.line_stride * step,
          .pixel_stride = tile.pixel_stride * step,
          .height = ceil_div(tile.height - y, step),
          .width = ceil_div(tile.width - x, step),
          .top = (tile.top - y) / step,
          .left = (tile.left - x) / step};
}

// Ends the epilogue on these filters of tiles that have just been stored.
template <class T>
void activate_tiles(const DenseTensorsOf<T>& tensors, std::span<const OutputTileOf<T>> tiles,
                    Range filters) {
  if (tensors.activation == nullptr) return;
  for (const OutputTileOf<T>& tile : tiles) {
    for (std::int64_t line = 0; line < tile.lines; ++line) {
      tensors.activate(tile.to.from(line * tile.line_pixels, filters.begin), tile.pixels,
                       filters.size());
    }
  }
}

class WinogradTiles {
 public:
  // The first output of a tile.
  struct Corner {
    std::int64_t image;
    std::int64_t line;
    std::int64_t pixel;
  };

  template <class Form>
  WinogradTiles(const Form& form, const ConvGeometry& conv)
      : conv_(conv),
        outputs_(form.outputs),
        dilation_(conv.window.dilation[kPixels]),
        across_(count_along(kPixels)),
        down_(count_along(kLines)) {}

  std::int64_t count() const { return conv_.images * down_ * across_; }

  // Tiles are numbered line by line, through all images.
  Corner corner_of(std::int64_t tile) const {
    return {tile / across_ / down_, start_of(tile / across_ % down_), start_of(tile % across_)};
  }

  // How many tiles from this one on, in its line, start each where the one before ends.
  std::int64_t neighbours_from(std::int64_t tile) const {
    return dilation_ > 1 ? 1 : across_ - tile % across_;
  }

  // How many outputs exist along `axis` in a tile that starts at `start`.
  std::int64_t outputs_from(int axis, std::int64_t start) const {
    return std::min(outputs_, ceil_div(conv_.window.output[axis] - start, dilation_));
  }

  // The tile in an image of the pixels that its dilation reaches.
  template <class T>
  InputTileOf<T> input_at(const Corner& corner, const T* input) const {
    const Window& window = conv_.window;
    return thinned<T>({.image = input + corner.image * conv_.image_stride,
                       .line_stride = conv_.input_strides[kLines],
                       .pixel_stride = conv_.input_strides[kPixels],
                       .height = window.input[kLines],
                       .width = window.input[kPixels],
                       .top = window.source(kLines, corner.line, 0),
                       .left = window.source(kPixels, corner.pixel, 0)},
                      dilation_);
  }

  template <class T>
  OutputTileOf<T> output_at(const Corner& corner, const DenseTensorsOf<T>& tensors,
                            std::int64_t filter) const {
    const Shape& output = conv_.window.output;
    const std::int64_t line = corner.image * output[kLines] + corner.line;
    DestinationOf<T> to = conv_.output_from(tensors, line * output[kPixels] + corner.pixel, filter);
    to.stride *= dilation_;
    to.residual_stride *= dilation_;
    return {to, output[kPixels], outputs_from(kLines, corner.line),
            outputs_from(kPixels, corner.pixel)};
  }

 private:
  std::int64_t count_along(int axis) const {
    const std::int64_t extent = conv_.window.output[axis];
    const std::int64_t stretch = outputs_ * dilation_;
    return extent / stretch * dilation_ + std::min(extent % stretch, dilation_);
  }
  std::int64_t start_of(std::int64_t index) const {
    return index / dilation_ * dilation_ * outputs_ + index % dilation_;
  }

  const ConvGeometry& conv_;
  std::int64_t outputs_;
  std::int64_t dilation_;
  std::int64_t across_;
  std::int64_t down_;
};

}  // namespace weft::cpu
