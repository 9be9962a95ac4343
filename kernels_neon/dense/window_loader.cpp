// Without padding, windows are read in place. With it, the part of the input that a block of pixels
// needs is first copied into a frame of zeros, so that the product never meets an edge.
#include "kernels_neon/dense/window_loader.hpp"

#include <array>

#include "compute/elements.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// One spatial axis of the memory that windows are read from.
struct Axis {
  std::int64_t stride;  // Between entries.
  // Windows do not share entries, as with a long stride or dilation: each has one per tap.
  bool expanded = false;
};

bool is_padded(const Window& window) {
  for (int axis = 0; axis < window.rank(); ++axis) {
    const std::int64_t last = window.source(axis, window.output[axis] - 1, window.size[axis] - 1);
    if (window.before[axis] > 0 || last >= window.input[axis]) return true;
  }
  return false;
}

// A staged block is some whole lines of one plane, or a part of one line.
RowBlocks cut_pixels(const ConvGeometry& conv, bool staged, const Device& device) {
  const std::int64_t limit = block_row_limit(conv.channels * conv.taps());
  const std::int64_t tile = kernels<GemmKernels>(device.isa).tile_rows;
  const std::int64_t pixels = conv.output_pixels();
  const std::int64_t line = conv.window.output[kPixels];
  const std::int64_t plane = conv.window.output[kLines] * line;
  if (!staged) return {1, pixels, tile, limit};
  if (line > limit) return {pixels / line, line, tile, limit};
  return {pixels / plane, plane, line, limit};
}

class WindowLoader final : public ILoader {
 public:
  WindowLoader(const ConvGeometry& conv, const Device& device)
      : conv_(conv),
        window_(conv_.window),
        planar_(conv.channel_stride != 1),
        staged_(is_padded(window_)),
        blocks_(cut_pixels(conv, staged_, device)),
        channel_stride_(conv.channel_stride) {
    for (int axis = 0; axis < 3; ++axis) axes_[axis] = {conv.input_strides[axis]};
    if (staged_) lay_out_frame();
  }

  Layout layout() const override {
    WeightMatrix weights = conv_.filters_of(0, nullptr);
    if (planar_) weights.taps = 1;
    std::vector<Segment> segments;
    for (std::int64_t plane = 0; plane < (planar_ ? conv_.channels : 1); ++plane) {
      for_each_index(window_.size, [&](const Dims& tap) {
        std::int64_t offset = plane * channel_stride_;
        for (int axis = 0; axis < 3; ++axis) offset += tap[axis] * tap_step(axis);
        segments.push_back({offset, entry_floats()});
      });
    }
    return {conv_.groups,      weights,      segments, conv_.groups * blocks_.count(),
            blocks_.largest(), frame_floats_};
  }

  std::int64_t weight_offset(std::int64_t group) const override {
    return group * conv_.filters * conv_.channels * conv_.taps();
  }

  std::optional<Reach> reach(std::int64_t block) const override {
    if (conv_.groups > 1 || !is_flat(window_)) return std::nullopt;
    return reach_of(window_, blocks_[block]);
  }

  LoadedRows load(std::int64_t block, const DenseTensors& tensors, const float** rows,
                  float* frame) const override {
    const std::int64_t group = block / blocks_.count();
    const Range pixels = blocks_[block % blocks_.count()];
    const float* const input = tensors.input + group * conv_.channels * conv_.channel_stride;
    const Position first = position_of(pixels.begin);
    if (staged_)
      stage(input + first.image * conv_.image_stride, first, box_of(pixels.size()), frame);

    const std::int64_t step = window_step(kPixels);
    for (std::int64_t pixel = pixels.begin; pixel < pixels.end;) {
      const Position at = position_of(pixel);
      const float* row = staged_ ? frame + (offset_of(at) - offset_of(first))
                                 : input + at.image * conv_.image_stride + offset_of(at);
      const std::int64_t end =
          std::min(pixels.end, pixel + window_.output[kPixels] - at.index[kPixels]);
      for (; pixel < end; ++pixel, row += step) *rows++ = row;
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
  std::int64_t entry_floats() const { return planar_ ? 1 : conv_.channels; }

  // The output positions of a staged block, per axis.
  Index box_of(std::int64_t pixels) const {
    const std::int64_t line = window_.output[kPixels];
    return {1, ceil_div(pixels, line), std::min(pixels, line)};
  }

  // The steps along the depth, less the filter's lines that meet only padding in this block.
  Range steps_inside(const Position& first, std::int64_t pixels) const {
    if (!staged_ || planar_ || window_.size[kPlanes] > 1) return LoadedRows{}.steps;
    const std::int64_t top = first.index[kLines];
    const std::int64_t bottom = top + box_of(pixels)[kLines] - 1;
    Range taps{0, window_.size[kLines]};
    while (taps.size() > 0 && window_.source(kLines, bottom, taps.begin) < 0) ++taps.begin;
    while (taps.size() > 0 && window_.source(kLines, top, taps.end - 1) >= window_.input[kLines])
      --taps.end;
    const std::int64_t steps_per_line = window_.size[kPixels] * conv_.channels;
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

  // The frame keeps the input's order of channels and pixels.
  void lay_out_frame() {
    const Index box = box_of(blocks_.largest());
    frame_floats_ = entry_floats();
    for (int axis = kPixels; axis >= 0; --axis) {
      axes_[axis] = {frame_floats_, box[axis] * window_.size[axis] < entries(axis, box[axis])};
      frame_floats_ *= entries(axis, box[axis]);
    }
    if (planar_) {
      channel_stride_ = frame_floats_;
      frame_floats_ *= conv_.channels;
    }
  }

  void stage(const float* image, const Position& first, const Index& box, float* frame) const {
    const std::int64_t width = entries(kPixels, box[kPixels]);
    for (std::int64_t channel = 0; channel < (planar_ ? conv_.channels : 1); ++channel) {
      for (std::int64_t plane = 0; plane < entries(kPlanes, box[kPlanes]); ++plane) {
        const std::int64_t z = source_of(kPlanes, first.index[kPlanes], plane);
        for (std::int64_t line = 0; line < entries(kLines, box[kLines]); ++line) {
          const std::int64_t y = source_of(kLines, first.index[kLines], line);
          float* const to = frame + channel * channel_stride_ + plane * axes_[kPlanes].stride +
                            line * axes_[kLines].stride;
          if (inside(kPlanes, z) && inside(kLines, y)) {
            stage_line(image + channel * conv_.channel_stride + z * conv_.input_strides[kPlanes] +
                           y * conv_.input_strides[kLines],
                       first.index[kPixels], width, to);
          } else {
            std::fill_n(to, width * entry_floats(), 0.0F);
          }
        }
      }
    }
  }

  void stage_line(const float* line, std::int64_t first_window, std::int64_t width,
                  float* to) const {
    const std::int64_t floats = entry_floats();
    const bool adjacent = !axes_[kPixels].expanded && conv_.input_strides[kPixels] == floats;
    for (std::int64_t entry = 0, run = 1; entry < width; entry += run) {
      const std::int64_t x = source_of(kPixels, first_window, entry);
      if (inside(kPixels, x)) {
        run = adjacent ? std::min(width - entry, window_.input[kPixels] - x) : 1;
        std::copy_n(line + x * conv_.input_strides[kPixels], run * floats, to + entry * floats);
      } else {
        run = 1;
        std::fill_n(to + entry * floats, floats, 0.0F);
      }
    }
  }

  ConvGeometry conv_;
  const Window& window_;
  bool planar_;
  bool staged_;
  RowBlocks blocks_;
  std::array<Axis, 3> axes_{};
  std::int64_t channel_stride_;
  std::int64_t frame_floats_ = 0;
};

}  // namespace

std::unique_ptr<const ILoader> make_window_loader(const ConvGeometry& conv, const Device& device) {
  return std::make_unique<WindowLoader>(conv, device);
}

}  // namespace weft::cpu
