#include "kernels_neon/dense/winograd_kernels.hpp"

#include "kernels_neon/dense/winograd_square.hpp"
#include "kernels_neon/dense/winograd_transforms.hpp"
#include "kernels_neon/simd/masked_load.hpp"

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

// Along an axis of a tile that has `present` of its outputs.
template <int Span, int Outputs>
struct InputTransform {
  std::int64_t present;

  WEFT_INLINE void operator()(Floats (&line)[Span]) const {
    if constexpr (Outputs > 2) {
      if (present <= Outputs - 2) [[unlikely]] {
        return Winograd<Span, true>::transform_input(line);
      }
    }
    Winograd<Span>::transform_input(line);
  }
};

template <int Span, int Outputs>
struct OutputTransform {
  std::int64_t present;

  WEFT_INLINE void operator()(Floats (&line)[Span]) const {
    if constexpr (Outputs > 2) {
      if (present <= Outputs - 2) [[unlikely]] {
        return Winograd<Span, true>::template transform_output<Outputs - 2>(line);
      }
    }
    Winograd<Span>::template transform_output<Outputs>(line);
  }
};

template <int Span, int Outputs>
void transform_input(const InputTile& tile, const OutputTile& outputs, const Positions& to) {
  const InputSquare<Span, float> square(tile);
  const InputTransform<Span, Outputs> down{outputs.lines};
  const InputTransform<Span, Outputs> along{outputs.pixels};
  float* const data = to.data;
  const std::int64_t stride = to.stride;
  for_each_vector(to.channels, [&](std::int64_t channel, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    transform_square<Span, Span, Span>(
        [&](int y, int x) WEFT_INLINE_LAMBDA {
          look_ahead(square.at(y, x + Span - 2, channel));
          if (square.is_padding(y, x)) return Floats{};
          return load_some(square.at(y, x, channel), lanes);
        },
        down, along,
        [&](int y, const auto& line)
            WEFT_INLINE_LAMBDA { store_line(data + channel + y * Span * stride, stride, line); });
  });
}

// One vector of filters.
template <int Span, int Outputs>
WEFT_INLINE void transform_output(const float* products, std::int64_t stride, const OutputTile tile,
                                  std::int64_t filter, std::int64_t lanes) {
  const Floats bias = bias_at(tile.to, filter, lanes);
  transform_square<Span, Span, Outputs>(
      [&](int y, int x) WEFT_INLINE_LAMBDA {
        if (y < Outputs && x < Outputs)
          look_ahead(tile.to.from(y * tile.line_pixels + x + Outputs, filter).data);
        return load<Floats>(products + (y * Span + x) * stride);
      },
      OutputTransform<Span, Outputs>{tile.lines}, OutputTransform<Span, Outputs>{tile.pixels},
      [&](int y, const auto& line) WEFT_INLINE_LAMBDA {
        if (y >= tile.lines) return;
        RegisterBlock<1, Outputs> results;
        results.for_each([&](Floats& value, int, int x)
                             WEFT_INLINE_LAMBDA { value = line[x] + bias; });
        results.finish(tile.to, [&](int, int x) WEFT_INLINE_LAMBDA {
          return Slot{y * tile.line_pixels + x, filter, lanes, x == 0 || x < tile.pixels};
        });
      });
}

// Tiles that have all their outputs, and whole vectors, go through a copy without tests.
template <int Span, int Outputs>
void transform_output(const OutputTiles& tiles) {
  const OutputTiles job = tiles;
  const auto [data, stride, filters] = job.products;
  for (std::int64_t index = 0; index < job.count; ++index) {
    const OutputTile tile = job.tiles[index];
    const float* const products = data + index * job.tile_stride;
    const bool whole = tile.lines == Outputs && tile.pixels == Outputs;
    std::int64_t at = 0;
    for (; whole && at + kFloatLanes <= filters; at += kFloatLanes) {
      transform_output<Span, Outputs>(products + at, stride,
                                      {tile.to, tile.line_pixels, Outputs, Outputs},
                                      job.first_filter + at, kFloatLanes);
    }
    for (; at < filters; at += kFloatLanes) {
      transform_output<Span, Outputs>(products + at, stride, tile, job.first_filter + at,
                                      smaller(filters - at, kFloatLanes));
    }
  }
}

template <int Outputs, int Size>
constexpr WinogradForm form() {
  constexpr int kSpan = Outputs + Size - 1;
  return {Outputs,
          Size,
          kSpan,
          transform_filters<kSpan, Size>,
          transform_input<kSpan, Outputs>,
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
  return {{form<4, 2>(), form<2, 3>(), form<4, 3>(), form<3, 4>(), form<2, 5>(), form<4, 5>()}};
}
