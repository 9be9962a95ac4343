// A tile is a few pixels of a line or two. It runs through all channels, a vector at a time, so
// that memory is read in order. The padding is never read.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/depthwise_windows.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA::depthwise {

// The bias of one vector of filters: what their sums start from, and how they end.
template <class T>
struct Bias {
  Floats start;

  WEFT_INLINE Bias(const Destination& to, std::int64_t filter, std::int64_t lanes)
      : start(bias_at(to, filter, lanes)) {}

  template <class SlotOf>
  WEFT_INLINE void finish(Sums& sums, const Destination& to, const SlotOf& slot_of) const {
    sums.finish(to, slot_of);
  }
};

// A bias that floats might not add exactly is added at the end, as an integer.
template <>
struct Bias<Code> {
  Ints whole;
  bool comes_last;
  Floats start;

  WEFT_INLINE Bias(const CodeDestination& to, std::int64_t filter, std::int64_t lanes)
      : whole(bias_at(to, filter, lanes)),
        comes_last(!to.stores_codes() || lane_bits((whole > kLargest) | (whole < -kLargest)) != 0),
        start(comes_last ? Floats{} : convert<float>(whole)) {}

  template <class SlotOf>
  WEFT_INLINE void finish(Sums& sums, const CodeDestination& to, const SlotOf& slot_of) const {
    if (comes_last) [[unlikely]] {
      CodeBlock<kLines, kPixels> exact;
      exact.for_each([&](Ints& sum, int y, int x) WEFT_INLINE_LAMBDA {
        sum = wrapping_add(convert<std::int32_t>(sums.at[y][x]), whole);
      });
      if (!to.stores_codes()) return exact.store_words(to, slot_of);
      sums = exact.as_floats();
    }
    requantize<1>(sums, to, slot_of);
  }

 private:
  static constexpr std::int32_t kLargest = (1 << 24) - kMostCodeTaps * 255 * 255;
};

// The tiles of a line, for `filters`, a whole number of vectors unless there is less than one. If
// all have the whole width, the last overlaps the one before.
template <class Windows, class T>
[[gnu::noinline]] void convolve_line(const DepthwiseBand<T>& band, std::int64_t line,
                                     Range filters) {
  Windows windows(band, line);
  const std::int64_t line_pixels = band.line_pixels;
  const std::int64_t lines = band.lines.outputs - line;
  const std::int64_t lanes =
      Windows::kWholeVectors ? kFloatLanes : smaller(filters.size(), kFloatLanes);
  const std::int64_t weight_step = (windows.taps() + (kIsCode<T> ? 1 : 0)) * kFloatLanes;
  for (std::int64_t next = 0; next < band.pixels.outputs; next += kPixels) {
    const std::int64_t pixel =
        Windows::kWholeWidth ? smaller(next, band.pixels.outputs - kPixels) : next;
    const std::int64_t pixels = Windows::kWholeWidth ? kPixels : band.pixels.outputs - pixel;
    const DestinationOf<T> to = band.to.from(line * line_pixels + pixel, 0);
    const float* weights = band.weights + ceil_div(filters.begin, kFloatLanes) * weight_step;
    windows.move_to(pixel, filters.begin);
    for (std::int64_t filter = filters.begin; filter < filters.end; filter += kFloatLanes) {
      const Bias<T> bias(to, filter, lanes);
      Sums sums;
      sums.for_each([&](Floats& sum, int, int) WEFT_INLINE_LAMBDA { sum = bias.start; });
      windows.accumulate(sums, weights);
      bias.finish(sums, to, [&](int y, int x) WEFT_INLINE_LAMBDA {
        return Slot{y * line_pixels + x, filter, lanes, (y == 0 || y < lines) && x < pixels};
      });
      windows.advance();
      weights += weight_step;
    }
  }
}

// What is left of the filters is computed by a vector that overlaps the one before.
template <class Windows, class T>
void convolve_with(const DepthwiseBand<T>& band) {
  const Range whole{0, band.filters / kFloatLanes * kFloatLanes};
  const Range rest{band.filters - smaller(band.filters, kFloatLanes), band.filters};
  for (std::int64_t line = 0; line < band.lines.outputs; line += kLines) {
    if (whole.end > 0) convolve_line<Windows>(band, line, whole);
    if (whole.end < rest.end) convolve_line<Windows>(band, line, rest);
  }
}

// Gives false if none fits.
template <class... Windows, class T>
bool convolve_with_first_fit(const DepthwiseBand<T>& band) {
  return ((Windows::fit(band) && (convolve_with<Windows>(band), true)) || ...);
}

// Asking of every column whether it is padding costs a Zen 3 nothing, and makes lines of 8 to 16
// pixels up to a fifth faster. Arm's narrower cores are spared those instructions where they can
// be.
template <class T>
void convolve(const DepthwiseBand<T>& band) {
  if (band.filters < kFloatLanes) return convolve_with<AnyWindows<T, false>>(band);
  if constexpr (kIsa == Isa::NEON) {
    if (convolve_with_first_fit<SquareWindows<T, 3, 1, true>, SquareWindows<T, 3, 2, true>,
                                SquareWindows<T, 5, 1, true>, SquareWindows<T, 5, 2, true>>(band))
      return;
  }
  if (!convolve_with_first_fit<SquareWindows<T, 3, 1>, SquareWindows<T, 3, 2>,
                               SquareWindows<T, 5, 1>, SquareWindows<T, 5, 2>,
                               SquareWindows<T, 7, 1>>(band))
    convolve_with<AnyWindows<T, true>>(band);
}

}  // namespace weft::cpu::WEFT_ISA::depthwise
