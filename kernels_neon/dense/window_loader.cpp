// Without padding, windows are read in place. With it, the part of the input that a block of pixels
// needs is first copied into a frame of zeros, so that the product never meets an edge. Rows of
// another form than the input's are converted on their way into the frame.
#include "kernels_neon/dense/window_loader.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "compute/elements.hpp"

namespace weft::cpu {
namespace {

// One spatial axis of the memory that windows are read from.
struct Axis {
  std::int64_t stride;  // Between entries.
  // Windows do not share entries, as with a long stride or dilation: each has one per tap.
  bool expanded = false;
};

// Lines that follow each other without a gap are then one, which spares the work around each.
ConvGeometry with_lines_joined(ConvGeometry conv) {
  Shape& image = conv.window.input;
  if (!conv.is_pointwise() ||
      conv.input_strides[kLines] != image[kPixels] * conv.input_strides[kPixels])
    return conv;
  image[kPixels] *= std::exchange(image[kLines], 1);
  conv.window.output = image;
  return conv;
}

// A staged block is some whole lines of one plane, or a part of one line.
RowBlocks cut_pixels(const ConvGeometry& conv, bool staged, BlockLimits limits) {
  const auto [tile, limit] = limits;
  const std::int64_t pixels = conv.output_pixels();
  const std::int64_t line = conv.window.output[kPixels];
  const std::int64_t plane = conv.window.output[kLines] * line;
  if (!staged) return {1, pixels, tile, limit};
  if (line > limit) return {pixels / line, line, tile, limit};
  return {pixels / plane, plane, line, limit};
}

// Whether two blocks are about as fast as one.
bool rereads_weights_cheaply(const ConvGeometry& conv, const Device& device) {
  constexpr std::int64_t kFewestPixels = 40;
  return conv.output_pixels() >= kFewestPixels &&
         conv.filters * conv.channels * conv.taps() * sizeof(float) <= device.l2_bytes / 2;
}

template <class T>
bool reads_in_place(const ConvGeometry& conv, const RowForm<T>& form) {
  return !conv.is_padded() &&
         (!form.is_narrow() || (conv.channel_stride == 1 && form.takes_as_is(conv.channels) &&
                                std::ranges::all_of(conv.input_strides, [&](std::int64_t stride) {
                                  return stride % form.step == 0;
                                })));
}

// Closes the gaps between pixels. A group's channels are often too few to be worth a call.
template <class T>
void copy_pixels(const T* from, std::int64_t pixels, std::int64_t stride, std::int64_t channels,
                 T* to) {
  constexpr std::int64_t kPiece = 16 / sizeof(T);
  if (stride == channels) channels *= std::exchange(pixels, 1);
  const bool in_pieces = channels % kPiece == 0 && channels <= 8 * kPiece;
  for (; pixels > 0; --pixels, from += stride, to += channels) {
    if (!in_pieces) std::memcpy(to, from, channels * sizeof(T));
    for (std::int64_t at = 0; in_pieces && at < channels; at += kPiece)
      std::memcpy(to + at, from + at, kPiece * sizeof(T));
  }
}

// Offsets and strides count elements of the rows' form.
template <class T>
class WindowLoader final : public ILoaderOf<T> {
 public:
  WindowLoader(const ConvGeometry& conv, const RowForm<T>& form, const Device& device)
      : conv_(conv),
        window_(conv_.window),
        form_(form),
        planar_(conv.channel_stride != 1 && !form.is_narrow()),
        staged_(!reads_in_place(conv, form)),
        joins_taps_(kIsCode<T> && staged_ && window_.dilation[kPixels] == 1),
        entry_(planar_       ? 1
               : joins_taps_ ? conv.channels
                             : round_up(conv.channels, form.step)),
        blocks_(cut_pixels(conv, staged_, block_limits(conv.channels * conv.taps(), form, device))
                    .in_halves(!kIsCode<T> && rereads_weights_cheaply(conv, device))),
        groups_first_(conv.groups * conv.filters * conv.channels * conv.taps() * sizeof(T) <=
                      device.l2_bytes / 4),
        channel_stride_(conv.channel_stride) {
    for (int axis = 0; axis < 3; ++axis) axes_[axis] = {conv.input_strides[axis]};
    if (staged_) lay_out_frame();
  }

  typename ILoaderOf<T>::Layout layout() const override {
    WeightMatrixOf<T> weights = conv_.filters_of<T>(0, nullptr);
    if (planar_) weights.taps = 1;
    Shape runs = window_.size;
    const std::int64_t joined = joins_taps_ ? std::exchange(runs[kPixels], 1) : 1;
    std::vector<Segment> segments;
    for (std::int64_t plane = 0; plane < (planar_ ? conv_.channels : 1); ++plane) {
      for_each_index(runs, [&](const Dims& tap) {
        std::int64_t offset = plane * channel_stride_;
        for (int axis = 0; axis < 3; ++axis) offset += tap[axis] * tap_step(axis);
        segments.push_back({offset / form_.per_word(), form_.words(joined * entry_)});
      });
    }
    return {.matrices = conv_.groups,
            .weights = weights,
            .segments = segments,
            .blocks = conv_.groups * blocks_.count(),
            .block_rows = blocks_.largest(),
            .staging_floats = form_.words(frame_size_ + form_.step - 1),
            .run = form_.is_narrow() ? joined * conv_.channels : 0,
            .gated = conv_.fusion == ConvFusion::GATED};
  }

  std::int64_t weight_offset(std::int64_t group) const override {
    return group * conv_.filters * conv_.channels * conv_.taps();
  }

  std::optional<Reach> reach(std::int64_t block) const override {
    if (conv_.groups > 1 || !is_flat(window_)) return std::nullopt;
    const Range pixels = blocks_[block];
    return conv_.is_pointwise() ? Reach{pixels, pixels} : reach_of(window_, pixels);
  }

  LoadedRowsOf<T> load(std::int64_t block, const DenseTensorsOf<T>& tensors, const float** rows,
                       float* frame) const override {
    const std::int64_t group = groups_first_ ? block % conv_.groups : block / blocks_.count();
    const Range pixels = blocks_[groups_first_ ? block / conv_.groups : block % blocks_.count()];
    const T* const input = tensors.input + group * conv_.channels * conv_.channel_stride;
    const Position first = position_of(pixels.begin);
    if (staged_)
      stage(input + first.image * conv_.image_stride, first, box_of(pixels.size()), frame);

    const std::int64_t step = window_step(kPixels) * form_.element_bytes;
    Position at = first;
    for (std::int64_t pixel = pixels.begin; pixel < pixels.end;) {
      const std::byte* row = staged_ ? element_of(frame, offset_of(at) - offset_of(first))
                                     : reinterpret_cast<const std::byte*>(
                                           input + at.image * conv_.image_stride + offset_of(at));
      const std::int64_t end =
          std::min(pixels.end, pixel + window_.output[kPixels] - at.index[kPixels]);
      for (; pixel < end; ++pixel, row += step) *rows++ = reinterpret_cast<const float*>(row);
      at.index[kPixels] = 0;
      if (++at.index[kLines] == window_.output[kLines]) at = position_of(pixel);
    }
    return {pixels.size(), group, conv_.output_from(tensors, pixels.begin, group * conv_.filters),
            steps_inside(first, pixels.size())};
  }

 private:
  using Index = std::array<std::int64_t, 3>;
  struct Position {
    std::int64_t image;
    Index index;
  };

  Position position_of(std::int64_t pixel) const {
    Index index{};
    for (int axis = kPixels; axis >= 0; --axis) {
      index[axis] = pixel % window_.output[axis];
      pixel /= window_.output[axis];
    }
    return {pixel, index};
  }

  std::int64_t offset_of(const Position& at) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis < 3; ++axis) offset += at.index[axis] * window_step(axis);
    return offset;
  }

  std::int64_t window_step(int axis) const {
    return axes_[axis].stride * (axes_[axis].expanded ? window_.size : window_.stride)[axis];
  }
  std::int64_t tap_step(int axis) const {
    return axes_[axis].stride * (axes_[axis].expanded ? 1 : window_.dilation[axis]);
  }
  std::byte* element_of(void* frame, std::int64_t offset) const {
    return static_cast<std::byte*>(frame) + offset * form_.element_bytes;
  }

  // The output positions of a staged block, per axis.
  Index box_of(std::int64_t pixels) const {
    const std::int64_t line = window_.output[kPixels];
    return {1, ceil_div(pixels, line), std::min(pixels, line)};
  }

  // The steps along the depth, less the filter's lines that meet only padding in this block.
  Range steps_inside(const Position& first, std::int64_t pixels) const {
    if (!staged_ || planar_ || kIsCode<T> || window_.size[kPlanes] > 1) return LoadedRows{}.steps;
    const std::int64_t top = first.index[kLines];
    const std::int64_t bottom = top + box_of(pixels)[kLines] - 1;
    Range taps{0, window_.size[kLines]};
    while (taps.size() > 0 && window_.source(kLines, bottom, taps.begin) < 0) ++taps.begin;
    while (taps.size() > 0 && window_.source(kLines, top, taps.end - 1) >= window_.input[kLines])
      --taps.end;
    const std::int64_t steps_per_line = window_.size[kPixels] * form_.words(entry_);
    return {taps.begin * steps_per_line, taps.end * steps_per_line};
  }

  // How many entries `windows` neighbours take.
  std::int64_t entries(int axis, std::int64_t windows) const {
    if (axes_[axis].expanded) return windows * window_.size[axis];
    return window_.source(axis, windows - 1, window_.size[axis] - 1) + window_.before[axis] + 1;
  }

  // The input position that `entry` of the frame holds.
  std::int64_t source_of(int axis, std::int64_t first_window, std::int64_t entry) const {
    if (!axes_[axis].expanded) return window_.source(axis, first_window, 0) + entry;
    return window_.source(axis, first_window + entry / window_.size[axis],
                          entry % window_.size[axis]);
  }

  bool inside(int axis, std::int64_t source) const {
    return source >= 0 && source < window_.input[axis];
  }

  // A frame of floats keeps the input's order of channels and pixels.
  void lay_out_frame() {
    const Index box = box_of(blocks_.largest());
    frame_size_ = entry_;
    for (int axis = kPixels; axis >= 0; --axis) {
      axes_[axis] = {frame_size_, box[axis] * window_.size[axis] < entries(axis, box[axis])};
      frame_size_ = round_up(frame_size_ * entries(axis, box[axis]), form_.step);
    }
    if (planar_) {
      channel_stride_ = frame_size_;
      frame_size_ *= conv_.channels;
    }
  }

  void stage(const T* image, const Position& first, const Index& box, float* frame) const {
    const std::int64_t width = entries(kPixels, box[kPixels]);
    for (std::int64_t channel = 0; channel < (planar_ ? conv_.channels : 1); ++channel) {
      for (std::int64_t plane = 0; plane < entries(kPlanes, box[kPlanes]); ++plane) {
        const std::int64_t z = source_of(kPlanes, first.index[kPlanes], plane);
        for (std::int64_t line = 0; line < entries(kLines, box[kLines]); ++line) {
          const std::int64_t y = source_of(kLines, first.index[kLines], line);
          std::byte* const to =
              element_of(frame, channel * channel_stride_ + plane * axes_[kPlanes].stride +
                                    line * axes_[kLines].stride);
          if (inside(kPlanes, z) && inside(kLines, y)) {
            stage_line(image + channel * conv_.channel_stride + z * conv_.input_strides[kPlanes] +
                           y * conv_.input_strides[kLines],
                       first.index[kPixels], width, to);
          } else {
            pad(width, to);
          }
        }
      }
    }
  }

  void stage_line(const T* line, std::int64_t first_window, std::int64_t width,
                  std::byte* to) const {
    const std::int64_t stride = conv_.input_strides[kPixels];
    // With one tap, the entries are evenly spaced whatever the window's stride.
    const bool strides_on =
        form_.is_narrow() && window_.size[kPixels] == 1 && axes_[kPixels].expanded;
    const std::int64_t step = strides_on ? window_.stride[kPixels] : 1;
    for (std::int64_t entry = 0, run = 1; entry < width; entry += run) {
      const std::int64_t x = source_of(kPixels, first_window, entry);
      std::byte* const place = element_of(to, entry * entry_);
      const bool alone = (axes_[kPixels].expanded && !strides_on) || !inside(kPixels, x);
      run = alone ? 1 : std::min(width - entry, ceil_div(window_.input[kPixels] - x, step));
      if (!inside(kPixels, x)) {
        pad(run, place);
      } else if (form_.is_narrow()) {
        form_.convert({line + x * stride, run, step * stride, conv_.channels, conv_.channel_stride,
                       place, entry_, form_.centring});
      } else {
        copy_pixels(line + x * stride, run, stride, entry_, reinterpret_cast<T*>(place));
      }
    }
  }

  void pad(std::int64_t entries, std::byte* to) const {
    std::memset(to, form_.padding, entries * entry_ * form_.element_bytes);
  }

  ConvGeometry conv_;
  const Window& window_;
  RowForm<T> form_;
  bool planar_;  // The rows are read plane by plane.
  bool staged_;
  // A line of the filter is one run, whose last word may reach into the next pixel. Only integers
  // are sure to vanish under the zero weights there.
  bool joins_taps_;
  std::int64_t entry_;  // The elements of one pixel.
  RowBlocks blocks_;
  // All weights stay in cache, so the groups take some pixels in turn, and those are fetched once.
  bool groups_first_;
  std::array<Axis, 3> axes_{};
  std::int64_t channel_stride_;
  std::int64_t frame_size_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<const ILoaderOf<T>> make_window_loader(const ConvGeometry& conv,
                                                       const RowForm<T>& form,
                                                       const Device& device) {
  return std::make_unique<WindowLoader<T>>(with_lines_joined(conv), form, device);
}

template std::unique_ptr<const ILoader> make_window_loader(const ConvGeometry&,
                                                           const RowForm<float>&, const Device&);
template std::unique_ptr<const ILoaderOf<Code>> make_window_loader(const ConvGeometry&,
                                                                   const RowForm<Code>&,
                                                                   const Device&);

}  // namespace weft::cpu
