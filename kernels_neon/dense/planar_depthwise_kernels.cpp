// A tile is a vector of pixels in each of a few lines. It takes the filter column by column, so
// that each unaligned load serves all the lines that it reaches.
#include "kernels_neon/dense/planar_depthwise_kernels.hpp"

#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/simd/lanes.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

constexpr int kLines = PlanarBand::kTileLines;

// Where a pixel of a padded line lies in the frame's line.
WEFT_INLINE std::int64_t place_of(const PlanarBand& band, std::int64_t pixel) {
  return band.phases == 1 ? pixel : (pixel & 1) * band.phase_floats + (pixel >> 1);
}

[[gnu::noinline]] void fill_frame(const PlanarBand band) {
  const std::int64_t even = place_of(band, band.pixels_before);
  const std::int64_t odd = place_of(band, band.pixels_before + 1);
  for (std::int64_t line = 0; line < band.input_lines; ++line) {
    const float* const from = band.input + line * band.input_stride;
    float* const to = band.frame + (band.lines_before + line) * band.phases * band.phase_floats;
    if (band.phases == 1) {
      for_each_vector(band.input_pixels,
                      [&](std::int64_t at, std::int64_t lanes) WEFT_INLINE_LAMBDA {
                        store(to + even + at, load_some(from + at, lanes));
                      });
      continue;
    }
    for_each_vector<2 * kFloatLanes>(band.input_pixels, [&](std::int64_t at,
                                                            std::int64_t count) WEFT_INLINE_LAMBDA {
      const std::int64_t lower = smaller(count, kFloatLanes);
      const Floats first = load_some(from + at, lower);
      const Floats second = count > lower ? load_some(from + at + lower, count - lower) : Floats{};
      store(to + even + at / 2, alternate_lanes<0>(first, second));
      store(to + odd + at / 2, alternate_lanes<1>(first, second));
    });
  }
}

template <int Size, int Step>
WEFT_INLINE void add_column(RegisterBlock<kLines, 1>& sums, const float* input, std::int64_t stride,
                            const float* weights, std::int64_t weight_stride) {
  Floats taps[Size];
  unrolled<Size>([&](int y) WEFT_INLINE_LAMBDA { taps[y] = floats(weights[y * weight_stride]); });
  unrolled<(kLines - 1) * Step + Size>([&](int y) WEFT_INLINE_LAMBDA {
    const auto value = load<Floats>(input);
    input = pinned(input + stride);
    sums.for_each([&](Floats& sum, int line, int) WEFT_INLINE_LAMBDA {
      const int tap = y - line * Step;
      if (tap >= 0 && tap < Size) sum = fma(value, taps[tap], sum);
    });
  });
}

// A line's last vector overlaps the one before.
template <int Size, int Step>
void convolve(const PlanarBand& job) {
  fill_frame(job);
  const PlanarBand band = job;
  const std::int64_t stride = band.phases * band.phase_floats;
  const Floats bias[] = {floats(band.to.bias != nullptr ? *band.to.bias : 0)};
  for (std::int64_t top = 0; top < band.lines; top += kLines) {
    for (std::int64_t next = 0; next < band.pixels; next += kFloatLanes) {
      const std::int64_t pixel = smaller(next, band.pixels - kFloatLanes);
      const float* const corner = band.frame + top * Step * stride + pixel;
      RegisterBlock<kLines, 1> sums;
      sums.start(bias);
      for (std::int64_t x = 0; x < band.columns; ++x)
        add_column<Size, Step>(sums, corner + place_of(band, x), stride, band.weights + x,
                               band.columns);
      sums.finish(band.to, [&](int line, int) WEFT_INLINE_LAMBDA {
        return Slot{top + line, pixel, kFloatLanes, line == 0 || top + line < band.lines};
      });
    }
  }
}

template <int Size, int Step>
constexpr PlanarDepthwiseKernels::Form form() {
  return {Size, Step, convolve<Size, Step>};
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::PlanarDepthwiseKernels
weft::cpu::kernels_for<weft::cpu::PlanarDepthwiseKernels, weft::cpu::WEFT_ISA::kIsa>() {
  using WEFT_ISA::form;
  return {{form<3, 1>(), form<3, 2>(), form<5, 1>(), form<5, 2>(), form<7, 1>()}};
}
