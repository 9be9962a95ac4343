#include "kernels_neon/dense/code_stacks.hpp"

#include <cstring>

#include "kernels_neon/dense/code_factors.hpp"
#include "kernels_neon/dense/code_table.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/extensions.hpp"

namespace weft::cpu {
namespace {

struct SlidingPanel {
  std::int64_t first_filter;
  std::int64_t folds;
};

// Each is as narrow as holds the remaining filters; the last may overlap the one before.
std::vector<SlidingPanel> sliding_panels(std::int64_t filters, std::int64_t widest) {
  std::vector<SlidingPanel> panels;
  for (std::int64_t first = 0; first < filters;) {
    std::int64_t folds = 1;
    while (folds < kMostFolds &&
           (widest / folds > filters || widest / folds / 2 >= filters - first))
      folds *= 2;
    panels.push_back({std::min(first, filters - widest / folds), folds});
    first += widest / folds;
  }
  return panels;
}

bool can_slide(const StackKernels& kernels, const ConvGeometry& conv) {
  const Window& window = conv.window;
  return kernels.slider != nullptr && window.size[kLines] == window.size[kPixels] &&
         window.stride[kLines] == window.stride[kPixels] &&
         kernels.slider(window.size[kPixels], window.stride[kPixels], 1) != nullptr &&
         conv.input_strides[kPixels] > 0 && conv.groups >= kernels.panel_filters / kMostFolds;
}

// A block is the lines that share their stacks, or several such if the stacks slide. Its cells lie
// side by side, each with every channel.
class StackEngine final : public IEngineOf<Code> {
 public:
  StackEngine(const StackKernels& kernels, bool rounds_once, const ConvGeometry& conv,
              Operands inputs, const Device& device)
      : kernels_(kernels),
        conv_(conv),
        window_(conv_.window),
        centring_(centring_of(inputs[0])),
        weights_(inputs[1]),
        sliding_(sliding_panels(rounds_once && can_slide(kernels, conv) ? conv.groups : 0,
                                kernels.panel_filters)),
        stacks_(ceil_div(window_.size[kLines], kernels.height)),
        shared_lines_(has_pairs() ? 1 : spare_height() / window_.stride[kLines] + 1),
        panel_stride_((1 + shared_lines_ * stacks_ * window_.size[kPixels]) *
                      kernels.panel_filters),
        lines_(conv.images, window_.output[kLines], shared_lines_,
               slides() ? sliding_lines() : shared_lines_),
        pixels_(1, window_.output[kPixels], kernels.tile_pixels,
                slides() ? kMostSlidingPixels
                         : device.l1_bytes / 3 / (window_.stride[kPixels] * column_bytes())) {}

  Packing packing() const override {
    const std::int64_t panels =
        slides() ? std::ssize(sliding_) : ceil_div(conv_.groups, kernels_.panel_filters);
    return {message("{}stacks of {} for {} in panels of {}, for {} lines {} apart, around {}",
                    slides() ? "sliding " : "", kernels_.height, window_.size,
                    kernels_.panel_filters, shared_lines_, window_.stride[kLines], row_zero()),
            panels * panel_stride_, panels};
  }

  void pack(std::int64_t panel, const Code* weights, float* packed) const override {
    float* const to = packed + panel * panel_stride_;
    std::memset(to, 0, panel_stride_ * sizeof(float));
    const std::int64_t widest = kernels_.panel_filters;
    if (slides()) {
      const auto [first, folds] = sliding_[panel];
      for (std::int64_t byte = 0; byte < widest; ++byte) {
        pack_filter(weights, first + byte % (widest / folds),
                    to + byte % 16 / 4 * kernels_.lanes + byte / 16 * 4 + byte % 4, widest);
      }
      return;
    }
    const std::int64_t filters = std::min(widest, conv_.groups - panel * widest);
    for (std::int64_t filter = 0; filter < filters; ++filter)
      pack_filter(weights, panel * widest + filter, to + filter, round_up(filters, kernels_.lanes));
  }

  Grid grid() const override {
    const std::int64_t pixels = round_up(pixels_.largest(), kernels_.tile_pixels);
    const std::int64_t columns = (pixels - 1) * window_.stride[kPixels] + window_.size[kPixels];
    return {lines_.count(), pixels_.count(),
            static_cast<std::size_t>(slides() ? line_bytes() : columns * column_bytes())};
  }

  std::optional<Reach> reach(std::int64_t block) const override {
    const Range lines = lines_[block];
    const std::int64_t width = window_.output[kPixels];
    return reach_of(window_, {lines.begin * width, lines.end * width});
  }

  void compute(std::int64_t block, std::int64_t cell, const DenseTensorsOf<Code>& tensors,
               std::byte* scratch) const override {
    const Shape& output = window_.output;
    const Range lines = lines_[block];
    const Range pixels = pixels_[cell];
    const CodeDestination to =
        conv_.output_from(tensors, lines.begin * output[kPixels] + pixels.begin, 0);
    const StackedBand band{
        .image = tensors.input + lines.begin / output[kLines] * conv_.image_stride,
        .flip = static_cast<Code>(centring_.flip ^ row_offset()),
        .padding = static_cast<Code>(centring_.zero ^ centring_.flip),
        .lines = sliding_axis(conv_, kLines, lines.begin % output[kLines], lines.size()),
        .pixels = sliding_axis(conv_, kPixels, pixels.begin, pixels.size()),
        .stacks = stacks_,
        .panels = tensors.weights,
        .panel_stride = panel_stride_,
        .filters = conv_.groups,
        .to = to,
        .line_pixels = output[kPixels],
        .scratch = Buffer{scratch}.as<float>()};
    if (slides()) {
      slide(band);
    } else {
      kernels_.convolve(band);
    }
    for (std::int64_t line = 0; line < lines.size(); ++line)
      tensors.activate(to.from(line * output[kPixels], 0), pixels.size(), conv_.groups);
  }

 private:
  // In a cell. With fewer, preparing each panel shows.
  static constexpr std::int64_t kFewestSlidingPixels = 112;
  static constexpr std::int64_t kMostSlidingPixels = 1024;

  std::int64_t spare_height() const { return stacks_ * kernels_.height - window_.size[kLines]; }
  bool slides() const { return !sliding_.empty(); }
  bool has_pairs() const { return kernels_.height == 2; }

  // A small image still has two blocks, for two threads.
  std::int64_t sliding_lines() const {
    return round_up(std::min(ceil_div(kFewestSlidingPixels, window_.output[kPixels]),
                             ceil_div(window_.output[kLines], 2)),
                    shared_lines_);
  }

  void slide(const StackedBand& band) const {
    const SlidingAxis& lines = band.lines;
    const bool is_padded =
        lines.first < 0 ||
        lines.first + (lines.outputs - 1) * lines.step + lines.size > lines.extent;
    std::memset(band.scratch, band.padding, is_padded ? line_bytes() : kernels_.panel_filters);
    const float* panel = band.panels;
    for (const auto [first_filter, folds] : sliding_) {
      kernels_.slider(lines.size, lines.step, folds)(band, first_filter, panel);
      panel += panel_stride_;
    }
  }

  std::int64_t line_bytes() const {
    return std::max((window_.input[kPixels] - 1) * conv_.input_strides[kPixels] + conv_.groups,
                    kernels_.panel_filters);
  }
  std::int64_t column_bytes() const { return stacks_ * kernels_.panel_filters * sizeof(float); }
  int row_offset() const { return kernels_.has_unsigned_rows ? 0 : 0x80; }
  int row_zero() const { return centring_.zero - row_offset(); }

  void set(float* stack, std::int64_t place, std::int16_t weight) const {
    const std::int64_t bytes = sizeof(float) / kernels_.height;
    std::memcpy(reinterpret_cast<Code*>(stack) + place * bytes, &weight, bytes);
  }

  // `to` is the filter's first word in a panel of this `width`.
  void pack_filter(const Code* weights, std::int64_t filter, float* to, std::int64_t width) const {
    const Code* taps = weights + filter * conv_.taps();
    const Centring centring = weights_.of(filter);
    const std::int64_t columns = window_.size[kPixels];
    std::int32_t note = 0;
    for (std::int64_t y = 0; y < window_.size[kLines]; ++y) {
      for (std::int64_t x = 0; x < columns; ++x) {
        const auto weight = static_cast<std::int16_t>(centred(*taps++, centring));
        note -= weight * row_zero();
        for (std::int64_t line = 0; line < shared_lines_; ++line) {
          const std::int64_t height = line * window_.stride[kLines] + y;
          const bool is_bottom = has_pairs() && y + 1 == window_.size[kLines];
          const std::int64_t column = line * columns + (is_bottom ? round_up(x, 2) : x);
          set(to + (1 + column * stacks_ + height / kernels_.height) * width,
              is_bottom ? 1 - x % 2 : height % kernels_.height, weight);
        }
      }
    }
    std::memcpy(to, &note, sizeof note);
  }

  StackKernels kernels_;
  ConvGeometry conv_;
  const Window& window_;
  Centring centring_;
  CentredWeights weights_;
  std::vector<SlidingPanel> sliding_;  // Empty unless the stacks slide.
  std::int64_t stacks_;
  std::int64_t shared_lines_;
  std::int64_t panel_stride_;
  RowBlocks lines_;
  RowBlocks pixels_;
};

}  // namespace

std::optional<StackKernels> stack_kernels(const ConvGeometry& conv, Operands inputs,
                                          bool rounds_once, const Device& device) {
  const Window& window = conv.window;
  // Every column is stacked, so none may be passed over.
  const bool suits = is_flat(window) && window.size[kPlanes] == 1 && window.before[kPlanes] == 0 &&
                     window.dilation == Dims{1, 1, 1} &&
                     window.stride[kPixels] <= window.size[kPixels];
  if (!suits) return std::nullopt;
  const auto bytes =
      first_extended_kernels<StackKernels, Extension::DOTPROD, Extension::VNNI>(device);
  if (bytes && CentredWeights(inputs[1]).fit_bytes()) return bytes;
  const StackKernels pairs = kernels<StackKernels>(device.isa);
  return rounds_once && can_slide(pairs, conv) ? std::optional(pairs) : std::nullopt;
}

std::unique_ptr<const IEngineOf<Code>> make_stack_engine(const StackKernels& kernels,
                                                         bool rounds_once, const ConvGeometry& conv,
                                                         Operands inputs, const Device& device) {
  return std::make_unique<StackEngine>(kernels, rounds_once, conv, inputs, device);
}

}  // namespace weft::cpu
