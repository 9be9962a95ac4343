// A tile is a few pixels of a line or two. It runs through all channels, a vector at a time, so
// that memory is read in order. Taps in the padding are skipped.
#include "kernels_neon/dense/depthwise_kernels.hpp"

#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/simd/by_lane.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// The sums, and the weights of the input line at hand, fill the registers.
constexpr int kLines = kVectorRegisters / 16;
constexpr int kPixels = 7;
using Sums = RegisterBlock<kLines, kPixels>;

WEFT_INLINE std::int64_t source(const SlidingAxis& axis, std::int64_t output,
                                std::int64_t tap = 0) {
  return axis.first + output * axis.step + tap * axis.dilation;
}

WEFT_INLINE bool inside(const SlidingAxis& axis, std::int64_t position) {
  return position >= 0 && position < axis.extent;
}

// The windows of a tile under a square filter without dilation: each input is loaded once.
template <int Size, int Step>
class SquareWindows {
 public:
  static constexpr bool kWholeVectors = true;

  WEFT_INLINE SquareWindows(const DepthwiseBand& band, std::int64_t line, std::int64_t pixel)
      : line_stride_(band.lines.stride),
        pixel_stride_(band.pixels.stride),
        corner_(band.image + band.planes.first * band.planes.stride +
                source(band.lines, line) * line_stride_ +
                source(band.pixels, pixel) * pixel_stride_),
        lines_(inside_mask(source(band.lines, line), kHeight, band.lines.extent)),
        pixels_(inside_mask(source(band.pixels, pixel), kWidth, band.pixels.extent)) {}

  WEFT_INLINE bool at_edge() const { return pixels_ != (1U << kWidth) - 1; }

  template <bool AtEdge>
  WEFT_INLINE void accumulate(Sums& sums, std::int64_t filter, const float* weights) const {
#pragma GCC unroll 16
    for (int y = 0; y < kHeight; ++y) {
      if ((lines_ >> y & 1) == 0) continue;
      Floats taps[kLines][Size];
      for_each_use(y, [&](int line, int tap_line) WEFT_INLINE_LAMBDA {
#pragma GCC unroll 8
        for (int x = 0; x < Size; ++x) {
          taps[line][x] = load<Floats>(weights + (tap_line * Size + x) * kFloatLanes);
        }
      });
      const float* const input = corner_ + y * line_stride_ + filter;
#pragma GCC unroll 32
      for (int x = 0; x < kWidth; ++x) {
        if (AtEdge && (pixels_ >> x & 1) == 0) continue;
        const auto value = load<Floats>(input + x * pixel_stride_);
        for_each_use(y, [&](int line, int /*tap_line*/) WEFT_INLINE_LAMBDA {
          for_each_use<kPixels>(x, [&](int pixel, int tap) WEFT_INLINE_LAMBDA {
            sums.at[line][pixel] = fma(value, taps[line][tap], sums.at[line][pixel]);
          });
        });
      }
    }
  }

 private:
  static constexpr int kHeight = (kLines - 1) * Step + Size;
  static constexpr int kWidth = (kPixels - 1) * Step + Size;

  // Calls `body(output, tap)` for each output along an axis whose window holds `input`.
  template <int Outputs = kLines, class Body>
  WEFT_INLINE static void for_each_use(int input, const Body& body) {
#pragma GCC unroll 8
    for (int output = 0; output < Outputs; ++output) {
      const int tap = input - output * Step;
      if (tap >= 0 && tap < Size) body(output, tap);
    }
  }

  std::int64_t line_stride_;
  std::int64_t pixel_stride_;
  const float* corner_;
  std::uint32_t lines_;
  std::uint32_t pixels_;
};

// The windows of a tile under any filter, tap by tap. Unless `WholeVectors`, there are fewer
// filters than lanes, or several filters share an input channel.
template <bool WholeVectors>
class AnyWindows {
 public:
  static constexpr bool kWholeVectors = WholeVectors;

  WEFT_INLINE AnyWindows(const DepthwiseBand& band, std::int64_t line, std::int64_t pixel)
      : band_(band), line_(line), pixel_(pixel) {}

  WEFT_INLINE bool at_edge() const { return true; }

  template <bool AtEdge>
  WEFT_INLINE void accumulate(Sums& sums, std::int64_t filter, const float* weights) const {
    const Reader reader(band_, filter);
    for (std::int64_t tap_z = 0; tap_z < band_.planes.size; ++tap_z) {
      const std::int64_t z = source(band_.planes, 0, tap_z);
      for (std::int64_t tap_y = 0; tap_y < band_.lines.size; ++tap_y) {
#pragma GCC unroll 2
        for (int line = 0; line < kLines; ++line) {
          const std::int64_t y = source(band_.lines, line_ + line, tap_y);
          if (!inside(band_.planes, z) || !inside(band_.lines, y)) continue;
          accumulate_line(sums.at[line], reader, z * band_.planes.stride + y * band_.lines.stride,
                          weights);
        }
        weights += band_.pixels.size * kFloatLanes;
      }
    }
  }

 private:
  // Loads the input channels of one vector of filters.
  class Reader {
   public:
    WEFT_INLINE Reader(const DepthwiseBand& band, std::int64_t filter)
        : first_(band.image + filter) {
      if constexpr (!WholeVectors) {
        const std::int64_t channel = filter / band.multiplier;
        first_ = band.image + channel;
        lanes_ = smaller(band.filters / band.multiplier - channel, kFloatLanes);
        for (int lane = 0; lane < kFloatLanes; ++lane) {
          order_[lane] = static_cast<int>((filter + lane) / band.multiplier - channel);
        }
      }
    }

    WEFT_INLINE Floats operator()(std::int64_t offset) const {
      if constexpr (WholeVectors) return load<Floats>(first_ + offset);
      return pick_lanes(load_first<Floats>(first_ + offset, lanes_), order_);
    }

   private:
    const float* first_;
    std::int64_t lanes_ = kFloatLanes;
    Ints order_{};
  };

  WEFT_INLINE void accumulate_line(Floats (&sums)[kPixels], const Reader& read, std::int64_t line,
                                   const float* weights) const {
    const SlidingAxis& axis = band_.pixels;
    for (std::int64_t tap = 0; tap < axis.size; ++tap) {
      const auto weight = load<Floats>(weights + tap * kFloatLanes);
      std::int64_t x = source(axis, pixel_, tap);
#pragma GCC unroll 8
      for (Floats& sum : sums) {
        if (static_cast<std::uint64_t>(x) < static_cast<std::uint64_t>(axis.extent)) {
          sum = fma(read(line + x * axis.stride), weight, sum);
        }
        x += axis.step;
      }
    }
  }

  const DepthwiseBand& band_;
  std::int64_t line_;
  std::int64_t pixel_;
};

// `AtEdge`: some of the tile's inputs or outputs may not exist.
template <class Windows, bool AtEdge>
[[gnu::noinline]] void convolve_tile(const DepthwiseBand& band, std::int64_t line,
                                     std::int64_t pixel) {
  const Windows windows(band, line, pixel);
  const Destination to = band.to.from(line * band.line_pixels + pixel, 0);
  const std::int64_t line_pixels = band.line_pixels;
  const std::uint32_t lines = inside_mask(line, kLines, band.lines.outputs);
  const std::uint32_t pixels = inside_mask(pixel, kPixels, band.pixels.outputs);
  const std::int64_t lanes =
      Windows::kWholeVectors ? kFloatLanes : smaller(band.filters, kFloatLanes);
  const std::int64_t last = band.filters - lanes;
  const std::int64_t weight_step =
      band.planes.size * band.lines.size * band.pixels.size * kFloatLanes;
  const float* weights = band.weights;
  for (std::int64_t next = 0; next < last + lanes; next += kFloatLanes, weights += weight_step) {
    const std::int64_t filter = smaller(next, last);
    const Floats bias = bias_at(to, filter, lanes);
    Sums sums;
    sums.for_each([&](Floats& sum, int, int) WEFT_INLINE_LAMBDA { sum = bias; });
    windows.template accumulate<AtEdge>(sums, filter, weights);
    sums.finish(to, [&](int y, int x) WEFT_INLINE_LAMBDA {
      return Slot{y * line_pixels + x, filter, lanes,
                  !AtEdge || ((lines >> y & 1) && (pixels >> x & 1))};
    });
  }
}

template <class Windows>
void convolve_with(const DepthwiseBand& band) {
  for (std::int64_t line = 0; line < band.lines.outputs; line += kLines) {
    for (std::int64_t pixel = 0; pixel < band.pixels.outputs; pixel += kPixels) {
      const bool whole =
          line + kLines <= band.lines.outputs && pixel + kPixels <= band.pixels.outputs;
      if (!whole || Windows(band, line, pixel).at_edge()) {
        convolve_tile<Windows, true>(band, line, pixel);
      } else {
        convolve_tile<Windows, false>(band, line, pixel);
      }
    }
  }
}

bool slides(const SlidingAxis& axis, int size, int step) {
  return axis.size == size && axis.step == step && axis.dilation == 1;
}

void convolve(const DepthwiseBand& band) {
  if (band.multiplier > 1 || band.filters < kFloatLanes)
    return convolve_with<AnyWindows<false>>(band);
  const auto square = [&](int size, int step) {
    return band.planes.size == 1 && inside(band.planes, band.planes.first) &&
           slides(band.lines, size, step) && slides(band.pixels, size, step);
  };
  if (square(3, 1)) return convolve_with<SquareWindows<3, 1>>(band);
  if (square(3, 2)) return convolve_with<SquareWindows<3, 2>>(band);
  if (square(5, 1)) return convolve_with<SquareWindows<5, 1>>(band);
  if (square(5, 2)) return convolve_with<SquareWindows<5, 2>>(band);
  convolve_with<AnyWindows<true>>(band);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::DepthwiseKernels
weft::cpu::kernels_for<weft::cpu::DepthwiseKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::kLines, WEFT_ISA::kPixels, WEFT_ISA::convolve};
}
