// An image is cut into strips of pixels, each with only the taps that some of them need. Those of
// the border chase each other round the image, so each takes one corner:
//
//   a a a a b
//   d 1 1 1 b
//   d 2 2 2 b
//   d c c c c
#include "kernels_neon/dense/code_borders.hpp"

#include <array>

#include "kernels_neon/dense/code_table.hpp"

namespace weft::cpu {
namespace {

// A larger image has little border.
constexpr std::int64_t kLongestSide = 16;

// In the time of one word of a row times one panel; a guess.
constexpr std::int64_t kStripCost = 100;

struct Strip {
  std::int64_t first_pixel;
  std::int64_t pixels_apart;
  std::int64_t pixels;
  Range tap_lines;
  Range tap_pixels;

  std::int64_t taps() const { return tap_lines.size() * tap_pixels.size(); }
};

// The taps that meet the input at some of these outputs; one at least.
Range taps_of(const Window& window, int axis, Range outputs) {
  const std::int64_t first =
      std::min(window.taps_below(axis, outputs.end - 1, 0), window.size[axis] - 1);
  return {first, std::max(window.taps_below(axis, outputs.begin, window.input[axis]), first + 1)};
}

// The outputs that meet no padding.
Range inside_of(const Window& window, int axis) {
  const auto is_padded = [&](std::int64_t at) {
    return window.taps_inside(axis, at) < window.size[axis];
  };
  Range inside{0, window.output[axis]};
  while (inside.size() > 0 && is_padded(inside.begin)) ++inside.begin;
  while (inside.size() > 0 && is_padded(inside.end - 1)) --inside.end;
  return inside;
}

// None unless some pixels meet no padding.
std::vector<Strip> strips_of(const Window& window) {
  const Range lines = inside_of(window, kLines);
  const Range pixels = inside_of(window, kPixels);
  if (lines.size() == 0 || pixels.size() == 0) return {};
  const std::int64_t height = window.output[kLines];
  const std::int64_t width = window.output[kPixels];
  std::vector<Strip> strips;
  const auto add = [&](Range down, Range across) {
    strips.push_back({down.begin * width + across.begin, down.size() > 1 ? width : 1,
                      down.size() * across.size(), taps_of(window, kLines, down),
                      taps_of(window, kPixels, across)});
  };
  for (std::int64_t y = 0; y < height; ++y)
    add({y, y + 1}, {y < lines.begin ? 0 : pixels.begin, y < lines.end ? pixels.end : width});
  for (std::int64_t x = 0; x < pixels.begin; ++x) add({lines.begin, height}, {x, x + 1});
  for (std::int64_t x = pixels.end; x < width; ++x) add({0, lines.end}, {x, x + 1});
  return strips;
}

// A plain engine packs the weights and loads the blocks, which are whole images.
class BorderEngine final : public IEngineOf<Code> {
 public:
  BorderEngine(const ConvGeometry& conv, std::unique_ptr<const ILoaderOf<Code>> loader,
               const Factors<Code>& factors, const Device& device)
      : strips_(strips_of(conv.window)),
        gemm_(factors.gemm),
        taps_(conv.taps()),
        tap_words_(factors.rows.words(conv.channels)),
        line_words_(conv.window.size[kPixels] * tap_words_),
        depth_(taps_ * tap_words_),
        panels_(depth_ + factors.note_rows, conv.filters, gemm_.tile_columns, gemm_.lanes) {
    const std::vector<Segment> lines = loader->layout().segments;
    const bool copies_rows = factors.splitting.split != nullptr;
    for (const Strip& strip : strips_) {
      tile_taps_ += tiles_of(strip) * strip.taps();
      for (std::int64_t y = strip.tap_lines.begin; y < strip.tap_lines.end; ++y) {
        const std::int64_t line = copies_rows ? y * line_words_ : lines[y].offset;
        segments_.push_back(
            {line + strip.tap_pixels.begin * tap_words_, strip.tap_pixels.size() * tap_words_});
      }
    }
    plain_ = make_gemm_engine(std::move(loader), factors, device);
  }

  Packing packing() const override { return plain_->packing(); }
  void pack(std::int64_t piece, const Code* weights, float* packed) const override {
    plain_->pack(piece, weights, packed);
  }
  void end_packing(float* packed) const override { plain_->end_packing(packed); }
  Grid grid() const override { return plain_->grid(); }
  void load(std::int64_t block, const DenseTensorsOf<Code>& tensors,
            std::byte* scratch) const override {
    plain_->load(block, tensors, scratch);
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensorsOf<Code>& tensors,
               std::byte* scratch) const override {
    const LoadedRowsOf<Code>& image = loaded_in<Code>(scratch);
    if (image.widened) return plain_->compute(block, panel, tensors, scratch);
    const Range columns = panels_.columns(panel);
    const std::int64_t width = panels_.width(panel);
    const float* const weights = tensors.weights + panels_.offset(0, panel);
    const float* upcoming = tensors.weights + panels_.offset(0, (panel + 1) % panels_.count());
    const std::int64_t fetched_per_tap = depth_ * width / tile_taps_;
    const Segment* segments = segments_.data();
    for (const Strip& strip : strips_) {
      std::array<const float*, kLongestSide> rows;
      for (std::int64_t row = 0; row < strip.pixels; ++row)
        rows[row] = rows_in<Code>(scratch)[strip.first_pixel + row * strip.pixels_apart];
      CodeDestination to = image.to.from(strip.first_pixel, columns.begin);
      to.stride *= strip.pixels_apart;
      to.residual_stride *= strip.pixels_apart;
      // A product spreads its fetching over the whole depth, and so stops short.
      const std::int64_t fetched = tiles_of(strip) * fetched_per_tap;
      gemm_.multiply({.rows = rows.data(),
                      .row_count = strip.pixels,
                      .segments = segments,
                      .segment_count = strip.tap_lines.size(),
                      .depth = depth_,
                      .panel = weights,
                      .columns = columns.size(),
                      .notes = weights + depth_ * width,
                      .upcoming = {{upcoming, fetched * taps_}, {to.data, 0}},
                      .resumes = false,
                      .to = to,
                      .skipped_first =
                          strip.tap_lines.begin * line_words_ + strip.tap_pixels.begin * tap_words_,
                      .skipped_between = line_words_ - segments->length});
      segments += strip.tap_lines.size();
      upcoming += fetched * strip.taps();
    }
    tensors.activate(image.to.from(0, columns.begin), image.count, columns.size());
  }

 private:
  std::int64_t tiles_of(const Strip& strip) const {
    return ceil_div(strip.pixels, gemm_.tile_rows);
  }

  std::vector<Strip> strips_;
  GemmKernelsOf<Code> gemm_;
  std::int64_t taps_;
  std::int64_t tap_words_;
  std::int64_t line_words_;  // Of a filter.
  std::int64_t depth_;
  Panels panels_;
  std::vector<Segment> segments_;  // Strip by strip.
  std::int64_t tile_taps_ = 0;     // Of all strips, which share the fetching of the next panel.
  std::unique_ptr<const IEngineOf<Code>> plain_;
};

// Whether each line of the filter is a segment of whole taps, to which padding adds nothing.
bool can_skip_taps(const ConvGeometry& conv, const Factors<Code>& factors) {
  const Window& window = conv.window;
  return factors.rows.padding == factors.flip && conv.groups == 1 &&
         conv.channels % factors.rows.step == 0 && is_flat(window) && window.size[kPlanes] == 1 &&
         window.dilation[kPixels] == 1 &&
         std::max(window.output[kLines], window.output[kPixels]) <= kLongestSide;
}

}  // namespace

bool skipping_borders_pays(const ConvGeometry& conv, const ILoaderOf<Code>::Layout& windows,
                           const Factors<Code>& factors) {
  const std::int64_t pixels = conv.window.output.product();
  if (!can_skip_taps(conv, factors) || windows.blocks != conv.images ||
      windows.block_rows != pixels)
    return false;
  const std::int64_t tile_rows = factors.gemm.tile_rows;
  const std::int64_t busy_rows = tile_rows * 2 / 3;  // A lower tile waits for the weights.
  const std::int64_t tap_words = factors.rows.words(conv.channels);
  std::int64_t cost = 0;
  for (const Strip& strip : strips_of(conv.window)) {
    const std::int64_t rows = std::max(strip.pixels, ceil_div(strip.pixels, tile_rows) * busy_rows);
    cost += kStripCost + rows * strip.taps() * tap_words;
  }
  return cost > 0 && cost < pixels * conv.taps() * tap_words;
}

std::unique_ptr<const IEngineOf<Code>> make_border_engine(
    const ConvGeometry& conv, std::unique_ptr<const ILoaderOf<Code>> loader,
    const Factors<Code>& factors, const Device& device) {
  return std::make_unique<BorderEngine>(conv, std::move(loader), factors, device);
}

}  // namespace weft::cpu
