#include "kernels_neon/dense/phases.hpp"

#include <algorithm>
#include <cstring>

#include "kernels_neon/dense/winograd_tiles.hpp"

namespace weft::cpu {
namespace {

// Deals out pixels, `Stride` at a time, to places `distance` apart.
template <int Stride, class T>
void deal_inside(const T* line, std::int64_t pixel_stride, Range places, T* to,
                 std::int64_t distance) {
  if (pixel_stride == 1) {
#pragma GCC unroll 4
    for (std::int64_t place = places.begin; place < places.end; ++place)
      std::memcpy(to + place * distance, line + place * Stride, Stride * sizeof(T));
    return;
  }
  for (std::int64_t place = places.begin; place < places.end; ++place) {
    for (int phase = 0; phase < Stride; ++phase)
      to[place * distance + phase] = line[(place * Stride + phase) * pixel_stride];
  }
}

// The same for any line of the input and its padding.
template <class T>
void deal(const InputTileOf<T>& tile, const T* line, T zero, std::int64_t stride,
          std::int64_t count, T* to, std::int64_t distance) {
  const auto one_by_one = [&](Range places) {
    for (std::int64_t place = places.begin; place < places.end; ++place) {
      for (std::int64_t phase = 0, x = tile.left + place * stride; phase < stride; ++phase, ++x)
        to[place * distance + phase] =
            x >= 0 && x < tile.width ? line[x * tile.pixel_stride] : zero;
    }
  };
  if (stride != 2 && stride != 4) return one_by_one({0, count});
  const std::int64_t first =
      std::min(ceil_div(std::max<std::int64_t>(-tile.left, 0), stride), count);
  const Range inside{first, std::clamp((tile.width - tile.left) / stride, first, count)};
  one_by_one({0, inside.begin});
  (stride == 2 ? deal_inside<2, T> : deal_inside<4, T>)(line + tile.left * tile.pixel_stride,
                                                        tile.pixel_stride, inside, to, distance);
  one_by_one({inside.end, count});
}

// The view of each phase, 2 x line + pixel, and also the phase of each view. In this order those
// that reach a filter's last line are adjacent, and so are those that reach its last column.
std::int64_t swap_first_two(std::int64_t index) { return index < 2 ? 1 - index : index; }

}  // namespace

std::int64_t Phases::channel_of(std::int64_t channel, std::int64_t line, std::int64_t pixel) const {
  if (is_copied()) return (channel * stride_ + line) * stride_ + pixel;
  return swap_first_two(2 * line + pixel) * channels_ + channel;
}

Range Phases::channels_at(bool last_line, bool last_column) const {
  if (views() == 1 || taps_ % 2 == 0) return {0, channels()};
  return {last_column ? channels_ : 0, (last_line ? 2 : last_column ? 3 : 4) * channels_};
}

std::int64_t Phases::live_steps(std::int64_t span) const {
  const std::int64_t inner = span - 1;
  return inner * inner * channels() + 2 * inner * channels_at(true, false).size() +
         channels_at(true, true).size();
}

InputTile Phases::view(const InputTile& image, std::int64_t index) const {
  if (views() == 1) return image;
  InputTile shifted = image;
  shifted.top += swap_first_two(index) / 2;
  shifted.left += swap_first_two(index) % 2;
  return thinned(shifted, 2);
}

template <class T>
WeightMatrixOf<T> Phases::filters(const WeightMatrixOf<T>& weights, std::vector<T>& storage,
                                  T zero) const {
  if (!is_strided()) return weights;
  const std::int64_t taps = size() * size();
  const std::int64_t depth = channels() * taps;
  storage.assign(weights.columns * depth, zero);
  for (std::int64_t step = 0; step < weights.depth; ++step) {
    const bool taps_innermost = weights.taps > 1;
    const std::int64_t channel = taps_innermost ? step / weights.taps : step % channels_;
    const std::int64_t tap = taps_innermost ? step % weights.taps : step / channels_;
    const std::int64_t y = tap / taps_;
    const std::int64_t x = tap % taps_;
    const std::int64_t phase = channel_of(channel, y % stride_, x % stride_);
    T* const to = storage.data() + phase * taps + y / stride_ * size() + x / stride_;
    for (std::int64_t filter = 0; filter < weights.columns; ++filter) {
      std::memcpy(to + filter * depth, weights.data + filter * weights.column_stride + step,
                  sizeof(T));
    }
  }
  return {storage.data(), depth, 1, weights.columns, depth, taps};
}

template <class T>
InputTileOf<T> Phases::image(const InputTileOf<T>& tile, std::int64_t lines, std::int64_t pixels,
                             T* staging, T zero) const {
  if (!is_copied()) return tile;
  const std::int64_t depth = channels();
  for (std::int64_t line = 0, y = tile.top; line < lines; ++line) {
    for (std::int64_t phase = 0; phase < stride_; ++phase, ++y) {
      InputTileOf<T> source = tile;
      if (y < 0 || y >= tile.height) source.width = 0;
      for (std::int64_t channel = 0; channel < channels_; ++channel) {
        deal(source, tile.image + channel * channel_stride_ + y * tile.line_stride, zero, stride_,
             pixels, staging + line * pixels * depth + channel_of(channel, phase, 0), depth);
      }
    }
  }
  return {staging, pixels * depth, depth, lines, pixels, 0, 0};
}

template WeightMatrix Phases::filters(const WeightMatrix&, std::vector<float>&, float) const;
template WeightMatrixOf<Code> Phases::filters(const WeightMatrixOf<Code>&, std::vector<Code>&,
                                              Code) const;
template InputTile Phases::image(const InputTile&, std::int64_t, std::int64_t, float*, float) const;
template InputTileOf<Code> Phases::image(const InputTileOf<Code>&, std::int64_t, std::int64_t,
                                         Code*, Code) const;

}  // namespace weft::cpu
