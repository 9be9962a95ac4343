// Compiled only with an extension.
#include "kernels_neon/dense/code_stack_kernels.hpp"

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/dense/requantize.hpp"
#include "kernels_neon/dense/sliding_stacks.hpp"
#include "kernels_neon/extended_table.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

constexpr int kStackHeight = 4;
constexpr int kPanelVectors = kVectorBytes / kFloatLanes;
constexpr int kTilePixels = kVectorRegisters / kPanelVectors - 1;

// Zips stay within 16 bytes, so each word of channels first moves to the part where it must end up.
struct ToParts {
  static constexpr int of(int word) { return word % 4 * (kVectorBytes / 16) + word / 4; }
};

// From four lines of channels to their stacks.
WEFT_INLINE void stack_up(Bytes (&lines)[kStackHeight]) {
  unrolled<kStackHeight>([&](int y) WEFT_INLINE_LAMBDA {
    const auto words = bit_cast<Ints>(lines[y]);
    lines[y] = bit_cast<Bytes>(permute<ToParts>(words, words));
  });
  zip_rounds<kStackHeight, 16>(lines);
}

// One panel of a band. Scratch is [column][stack][filter].
template <int Vectors>
class PanelOfStacks {
 public:
  static void convolve(const StackedBand& band, Range filters, const float* weights) {
    for (std::int64_t stack = 0; stack < band.stacks; ++stack) load_stacks(band, filters, stack);
    multiply(band, filters, weights);
  }

 private:
  using Sums = CodeBlock<kTilePixels, Vectors>;
  static constexpr int kWidth = Vectors * kFloatLanes;

  // Without masks, `load_first` assembles a part of a vector in memory, and stalls reading it.
  WEFT_INLINE static Bytes load_channels(const Code* from, std::int64_t count) {
    if constexpr (!kHasMasks) {
      using Part = UnsignedOfSize<kWidth / Vectors>;
      if (count == kWidth && Vectors < kPanelVectors) {
        Register<Part> parts{};
        unrolled<Vectors>(
            [&](int v) WEFT_INLINE_LAMBDA { parts[v] = load<Part>(from + v * kFloatLanes); });
        return bit_cast<Bytes>(parts);
      }
    }
    return load_first<Bytes>(from, count);
  }

  // Lines that are outside the image, or that no output needs, read the padding over and over.
  WEFT_INLINE static void load_stacks(const StackedBand& band, Range filters, std::int64_t stack) {
    const SlidingAxis& lines = band.lines;
    const SlidingAxis& pixels = band.pixels;
    const std::int64_t columns = (pixels.outputs - 1) * pixels.step + pixels.size;
    const std::int64_t left = smaller(pixels.first < 0 ? -pixels.first : 0, columns);
    const std::int64_t right = smaller(pixels.extent - pixels.first, columns);
    const auto padding = splat<Bytes>(band.padding);
    const Code* from[kStackHeight];
    std::int64_t strides[kStackHeight];
    unrolled<kStackHeight>([&](int y) WEFT_INLINE_LAMBDA {
      const std::int64_t tap = stack * kStackHeight + y;
      const std::int64_t line = lines.first + tap;
      const bool is_read =
          tap < (lines.outputs - 1) * lines.step + lines.size && line >= 0 && line < lines.extent;
      strides[y] = is_read ? pixels.stride : 0;
      from[y] = is_read ? band.image + filters.begin + line * lines.stride +
                              (pixels.first + left) * pixels.stride
                        : reinterpret_cast<const Code*>(&padding);
    });
    const auto flip = splat<Bytes>(band.flip);
    const std::int64_t column_words = band.stacks * kWidth;
    float* to = band.scratch + stack * kWidth;
    const auto put = [&](const Bytes(&stacks)[kStackHeight]) WEFT_INLINE_LAMBDA {
      unrolled<Vectors>([&](int v)
                            WEFT_INLINE_LAMBDA { store(to + v * kFloatLanes, stacks[v] ^ flip); });
      to += column_words;
    };
    std::int64_t x = 0;
    for (; x < left; ++x) put({padding, padding, padding, padding});
    for (; x < right; ++x) {
      Bytes codes[kStackHeight];
      unrolled<kStackHeight>([&](int y) WEFT_INLINE_LAMBDA {
        codes[y] = load_channels(from[y], filters.size());
        from[y] += strides[y];
      });
      stack_up(codes);
      put(codes);
    }
    for (; x < columns; ++x) put({padding, padding, padding, padding});
  }

  WEFT_INLINE static void multiply(const StackedBand& band, Range filters, const float* weights) {
    const std::int64_t last_lanes = filters.size() - (Vectors - 1) * kFloatLanes;
    const auto lanes_of = [&](int v) WEFT_INLINE_LAMBDA {
      return v + 1 < Vectors ? kFloatLanes : last_lanes;
    };
    Ints starts[Vectors];
    unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
      starts[v] = wrapping_add(load<Ints>(weights + v * kFloatLanes),
                               bias_at(band.to, filters.begin + v * kFloatLanes, lanes_of(v)));
    });
    weights += kWidth;
    const std::int64_t depth = band.pixels.size * band.stacks * kWidth;
    const std::int64_t apart = band.pixels.step * band.stacks * kWidth;
    for (std::int64_t line = 0; line < band.lines.outputs; ++line, weights += depth) {
      CodeDestination to = band.to.from(line * band.line_pixels, filters.begin);
      const float* stacks = band.scratch;
      for (std::int64_t left = band.pixels.outputs; left > 0; left -= kTilePixels) {
        Sums sums;
        sums.start(*unrelated(&starts));  // There are no registers to keep them in.
        accumulate(sums, stacks, apart, weights, depth);
        sums.finish(to, [&](int x, int v) WEFT_INLINE_LAMBDA {
          return Slot{x, v * kFloatLanes, lanes_of(v), x == 0 || x < left};
        });
        to.skip(kTilePixels * to.stride, kTilePixels * to.residual_stride);
        stacks += kTilePixels * apart;
      }
    }
  }

  WEFT_INLINE static void accumulate(Sums& sums, const float* stacks, std::int64_t apart,
                                     const float* weights, std::int64_t depth) {
    const float* windows[kTilePixels];
    unrolled<kTilePixels>([&](int x)
                              WEFT_INLINE_LAMBDA { windows[x] = pinned(stacks + x * apart); });
    std::int64_t at = 0;
    do {
      unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
        const auto taps = load<Ints>(weights + at + v * kFloatLanes);
        unrolled<kTilePixels>([&](int x) WEFT_INLINE_LAMBDA {
          Ints& sum = sums.at[x][v];
          sum = add_products(load<Ints>(windows[x] + at + v * kFloatLanes), taps, sum);
        });
      });
    } while ((at += kWidth) < depth);
  }
};

void convolve(const StackedBand& band) {
  static constexpr decltype(&PanelOfStacks<1>::convolve) kByVectors[kPanelVectors] = {
      PanelOfStacks<1>::convolve, PanelOfStacks<2>::convolve, PanelOfStacks<3>::convolve,
      PanelOfStacks<4>::convolve};
  const float* weights = band.panels;
  for (std::int64_t first = 0; first < band.filters; first += kVectorBytes) {
    const Range filters{first, smaller(first + kVectorBytes, band.filters)};
    kByVectors[(filters.size() - 1) / kFloatLanes](band, filters, weights);
    weights += band.panel_stride;
  }
}

// For `SlidingStacks`. Keeps the stacks under a window of 3x3, which takes 32 registers.
template <int Step>
class KeptStacks {
 public:
  static constexpr int kSize = 3;
  static constexpr int kStep = Step;
  static constexpr int kLines = (kStackHeight - kSize) / Step + 1;

  WEFT_INLINE KeptStacks(const auto& next_column, const Ints (&starts)[4], const float* weights)
      : starts_(starts), weights_(weights) {
    unrolled<kSize - Step>([&](int x) WEFT_INLINE_LAMBDA { window_[x] = zipped(next_column()); });
  }

  WEFT_INLINE CodeBlock<kLines, 4> next_sums(const auto& next_column) {
    unrolled<Step>([&](int x)
                       WEFT_INLINE_LAMBDA { window_[kSize - Step + x] = zipped(next_column()); });
    CodeBlock<kLines, 4> sums;
    sums.start(starts_);
    unrolled<kSize>([&](int x) WEFT_INLINE_LAMBDA {
      sums.for_each([&](Ints& sum, int y, int v) WEFT_INLINE_LAMBDA {
        const float* const taps = weights_ + ((y * kSize + x) * 4 + v) * kFloatLanes;
        sum = add_products(bit_cast<Ints>(window_[x].vectors[v]), load<Ints>(taps), sum);
      });
    });
    unrolled<kSize - Step>([&](int x) WEFT_INLINE_LAMBDA { window_[x] = window_[x + Step]; });
    return sums;
  }

 private:
  struct Stacks {
    Bytes vectors[4];
  };

  template <int Height>
  WEFT_INLINE static Stacks zipped(const Column<Height>& column) {
    Stacks stacks{{column.lines[0], column.lines[1], column.lines[2], column.lines[Height - 1]}};
    zip_rounds<kStackHeight, 16>(stacks.vectors);
    return stacks;
  }

  const Ints (&starts_)[4];
  const float* weights_;
  Stacks window_[kSize];
};

SlidingKernel slider([[maybe_unused]] std::int64_t size, [[maybe_unused]] std::int64_t step,
                     [[maybe_unused]] std::int64_t folds) {
  if constexpr (kVectorRegisters >= 32) {
    if (size == 3 && step == 1) return slider_of<KeptStacks<1>>(folds);
    if (size == 3 && step == 2) return slider_of<KeptStacks<2>>(folds);
  }
  return nullptr;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

namespace weft::cpu {

template <>
StackKernels WEFT_KERNELS_FOR(StackKernels)() {
  using namespace WEFT_ISA;
  constexpr bool kIsVnni = kIsa != Isa::NEON;
  return {.dot = kIsVnni ? "vpdpbusd" : "sdot",
          .height = kStackHeight,
          .has_unsigned_rows = kIsVnni,
          .lanes = kFloatLanes,
          .panel_filters = kVectorBytes,
          .tile_pixels = kTilePixels,
          .convolve = convolve,
          .slider = slider};
}

}  // namespace weft::cpu
