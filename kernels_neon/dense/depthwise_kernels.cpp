// A tile is a few pixels of a line or two. It runs through all channels, a vector at a time, so
// that memory is read in order. Taps in the padding are skipped.
#include "kernels_neon/dense/depthwise_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/depthwise_windows.hpp"

namespace weft::cpu::WEFT_ISA::depthwise {
namespace {

// One tile, for `filters`, a whole number of vectors unless there is less than one.
template <class Windows>
[[gnu::noinline]] void convolve_tile(const DepthwiseBand& band, std::int64_t line,
                                     std::int64_t pixel, Range filters) {
  Windows windows(band, line, pixel, filters.begin);
  Destination to = band.to.from(line * band.line_pixels + pixel, 0);
  const std::int64_t line_pixels = band.line_pixels;
  const std::int64_t lines = band.lines.outputs - line;
  const std::int64_t pixels = Windows::kWholeWidth ? kPixels : band.pixels.outputs - pixel;
  const std::int64_t lanes =
      Windows::kWholeVectors ? kFloatLanes : smaller(filters.size(), kFloatLanes);
  const std::int64_t weight_step = windows.taps() * kFloatLanes;
  const float* weights = band.weights + ceil_div(filters.begin, kFloatLanes) * weight_step;
  for (std::int64_t filter = filters.begin; filter < filters.end; filter += kFloatLanes) {
    const Floats bias = bias_at(to, filter, lanes);
    Sums sums;
    sums.for_each([&](Floats& sum, int, int) WEFT_INLINE_LAMBDA { sum = bias; });
    windows.accumulate(sums, weights);
    sums.finish(to, [&](int y, int x) WEFT_INLINE_LAMBDA {
      return Slot{y * line_pixels + x, filter, lanes, (y == 0 || y < lines) && x < pixels};
    });
    windows.advance();
    weights += weight_step;
  }
}

// What is left of a line or of the filters is computed by a tile that overlaps the one before.
template <class Windows>
void convolve_with(const DepthwiseBand& band) {
  const std::int64_t last = band.pixels.outputs - (Windows::kWholeWidth ? kPixels : 1);
  const Range whole{0, band.filters / kFloatLanes * kFloatLanes};
  const Range rest{band.filters - smaller(band.filters, kFloatLanes), band.filters};
  for (std::int64_t line = 0; line < band.lines.outputs; line += kLines) {
    for (std::int64_t pixel = 0; pixel < band.pixels.outputs; pixel += kPixels) {
      convolve_tile<Windows>(band, line, smaller(pixel, last), whole);
      if (whole.end < rest.end) convolve_tile<Windows>(band, line, smaller(pixel, last), rest);
    }
  }
}

template <class Windows, class... Others>
void convolve_with_first_fit(const DepthwiseBand& band) {
  if constexpr (sizeof...(Others) > 0) {
    if (!Windows::fit(band)) return convolve_with_first_fit<Others...>(band);
  }
  convolve_with<Windows>(band);
}

void convolve(const DepthwiseBand& band) {
  if (band.multiplier > 1 || band.filters < kFloatLanes) {
    return convolve_with<AnyWindows<false>>(band);
  }
  convolve_with_first_fit<SquareWindows<3, 1>, SquareWindows<3, 2>, SquareWindows<5, 1>,
                          SquareWindows<5, 2>, SquareWindows<7, 1>, AnyWindows<true>>(band);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA::depthwise

template <>
weft::cpu::DepthwiseKernels
weft::cpu::kernels_for<weft::cpu::DepthwiseKernels, weft::cpu::WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA::depthwise;
  return {kLines, kPixels, convolve};
}
