#include "kernels_neon/dense/winograd_kernels.hpp"

#include "kernels_neon/dense/winograd_square.hpp"
#include "kernels_neon/dense/winograd_transforms.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Each transform asks for the pixels of the next tile as it goes, where that is one request a
// vector.
WEFT_INLINE void look_ahead(const float* place) {
  if constexpr (kVectorBytes == kCacheLine) prefetch_for_later(place);
}

template <int Span, int Size>
void transform_filters(const Positions& filters) {
  const std::int64_t stride = filters.stride;
  for (std::int64_t channel = 0; channel < filters.channels; channel += kFloatLanes) {
    float* const data = filters.data + channel;
    transform_square<Span, Size, Span>(
        [&](int y, int x)
            WEFT_INLINE_LAMBDA { return load<Floats>(data + (y * Size + x) * stride); },
        [](auto& line)
            WEFT_INLINE_LAMBDA { Winograd<Span>::template transform_filter<Size>(line); },
        [&](int y, const auto& line)
            WEFT_INLINE_LAMBDA { store_line(data + y * Span * stride, stride, line); });
  }
}

template <int Span>
void transform_input(const InputTile& tile, const Positions& to) {
  const std::int64_t line_stride = tile.line_stride;
  const std::int64_t pixel_stride = tile.pixel_stride;
  const float* const corner = tile.image + tile.top * line_stride + tile.left * pixel_stride;
  const std::uint32_t lines = inside_mask(tile.top, Span, tile.height);
  const std::uint32_t pixels = inside_mask(tile.left, Span, tile.width);
  float* const data = to.data;
  const std::int64_t stride = to.stride;
  for_each_vector(to.channels, [&](std::int64_t channel, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    transform_square<Span, Span, Span>(
        [&](int y, int x) WEFT_INLINE_LAMBDA {
          look_ahead(corner + channel + (x + Span - 2) * pixel_stride + y * line_stride);
          const std::uint32_t present = (pixels >> x & 1) != 0 ? lines : 0;
          if (__builtin_expect((present >> y & 1) == 0, false)) return Floats{};
          return load_first<Floats>(corner + channel + x * pixel_stride + y * line_stride, lanes);
        },
        [](auto& line) WEFT_INLINE_LAMBDA { Winograd<Span>::transform_input(line); },
        [&](int y, const auto& line)
            WEFT_INLINE_LAMBDA { store_line(data + channel + y * Span * stride, stride, line); });
  });
}

template <int Span, int Outputs>
void transform_output(const Positions& from, const OutputTile& where) {
  const OutputTile tile = where;
  const float* const data = from.data;
  const std::int64_t stride = from.stride;
  for_each_vector(from.channels, [&](std::int64_t channel, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    const Floats bias = bias_at(tile.to, channel, lanes);
    transform_square<Span, Span, Outputs>(
        [&](int y, int x) WEFT_INLINE_LAMBDA {
          if (y < Outputs && x < Outputs)
            look_ahead(tile.to.from(y * tile.line_pixels + x + Outputs, channel).data);
          return load<Floats>(data + channel + (y * Span + x) * stride);
        },
        [](auto& line)
            WEFT_INLINE_LAMBDA { Winograd<Span>::template transform_output<Outputs>(line); },
        [&](int y, const auto& line) WEFT_INLINE_LAMBDA {
          if (y >= tile.lines) return;
          RegisterBlock<1, Outputs> results;
          results.for_each([&](Floats& value, int, int x)
                               WEFT_INLINE_LAMBDA { value = line[x] + bias; });
          results.finish(tile.to, [&](int, int x) WEFT_INLINE_LAMBDA {
            return Slot{y * tile.line_pixels + x, channel, lanes, x == 0 || x < tile.pixels};
          });
        });
  });
}

template <int Outputs, int Size>
constexpr WinogradForm form() {
  constexpr int kSpan = Outputs + Size - 1;
  return {Outputs,
          Size,
          kSpan,
          transform_filters<kSpan, Size>,
          transform_input<kSpan>,
          transform_output<kSpan, Outputs>};
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::WinogradKernels
weft::cpu::kernels_for<weft::cpu::WinogradKernels, weft::cpu::WEFT_ISA::kIsa>() {
  using WEFT_ISA::form;
  // A span of 8 for the smaller filters made networks up to 3% faster on a Zen 4, but tripled
  // ResNet-50's error.
  return {{form<2, 3>(), form<4, 3>(), form<3, 4>(), form<2, 5>(), form<4, 5>()}};
}
