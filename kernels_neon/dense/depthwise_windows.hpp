// The two ways in which a depthwise tile sums its windows, for one vector of filters at a time.
#pragma once

#include "kernels_neon/dense/depthwise_kernels.hpp"
#include "kernels_neon/dense/requantize.hpp"
#include "kernels_neon/simd/byte_lanes.hpp"

namespace weft::cpu::WEFT_ISA::depthwise {

// The sums, and the weights of the input line at hand, fill the registers.
constexpr int kLines = kVectorRegisters / 16;
constexpr int kPixels = 7;
using Sums = RegisterBlock<kLines, kPixels>;

WEFT_INLINE std::int64_t source(const SlidingAxis& axis, std::int64_t output,
                                std::int64_t tap = 0) {
  return axis.first + output * axis.step + tap * axis.dilation;
}

WEFT_INLINE bool inside(const SlidingAxis& axis, std::int64_t position) {
  return static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(axis.extent);
}

// Reads codes as they are, so that the padding is not zero.
class CodeReader {
 public:
  WEFT_INLINE explicit CodeReader(Centring centring)
      : padding(
            floats(static_cast<float>(centring.zero - centring.flip) * depthwise_unit(centring))),
        read_(centring.flip != 0) {}

  WEFT_INLINE Floats operator()(const Code* from) const { return convert<float>(read_(from)); }

  Floats padding;

 private:
  ByteLanes read_;
};

// The windows of a tile under a square filter without dilation: each input is loaded once. Unless
// `WholeWidth`, the line may end within the tile, and any column may be padding.
template <class T, int Size, int Step, bool WholeWidth = false>
class SquareWindows {
 public:
  static constexpr bool kWholeVectors = true;
  static constexpr bool kWholeWidth = WholeWidth;

  static bool fit(const DepthwiseBand<T>& band) {
    const auto slides = [](const SlidingAxis& axis) {
      return axis.size == Size && axis.step == Step && axis.dilation == 1;
    };
    const SlidingAxis& pixels = band.pixels;
    return band.planes.size == 1 && inside(band.planes, band.planes.first) && slides(band.lines) &&
           slides(pixels) &&
           (!WholeWidth ||
            (pixels.outputs >= kPixels && inside(pixels, source(pixels, 0, kFringe)) &&
             inside(pixels, source(pixels, pixels.outputs - 1, kFringe))));
  }

  WEFT_INLINE SquareWindows(const DepthwiseBand<T>& band, std::int64_t line)
      : read_(band.centring),
        pixels_(band.pixels),
        line_stride_(band.lines.stride),
        top_(band.image + band.planes.first * band.planes.stride +
             source(band.lines, line) * line_stride_),
        lines_(inside_mask(source(band.lines, line), kHeight, band.lines.extent) << kWidth) {
    unrolled<kWidth>(
        [&](int x) WEFT_INLINE_LAMBDA { columns_[x] = byte_distance<T>(x, band.pixels.stride); });
  }

  WEFT_INLINE std::int64_t taps() const { return Size * Size; }

  WEFT_INLINE void move_to(std::int64_t pixel, std::int64_t filter) {
    const std::int64_t left = source(pixels_, pixel);
    corner_ = top_ + left * pixels_.stride + filter;
    present_ = lines_ | inside_mask(left, kWidth, pixels_.extent);
  }

  WEFT_INLINE void advance() {
    corner_ = pinned(corner_ + kFloatLanes);
    present_ = pinned(present_);  // Or each of its bits would be given a register.
  }

  // The sums are all the same at first.
  WEFT_INLINE void accumulate(Sums& sums, const float* weights) const {
    if constexpr (kIsCode<T>) {
      const Floats start =
          fma(read_.padding, -load<Floats>(weights + taps() * kFloatLanes), sums.at[0][0]);
      sums.for_each([&](Floats& sum, int, int) WEFT_INLINE_LAMBDA { sum = start; });
    }
#pragma GCC unroll 16
    for (int y = 0; y < kHeight; ++y) {
      if (!kIsCode<T> && is_padding(kWidth + y)) continue;
      Floats taps[kLines][Size];
      for_each_use(y, [&](int line, int tap_line) WEFT_INLINE_LAMBDA {
#pragma GCC unroll 8
        for (int x = 0; x < Size; ++x) {
          taps[line][x] = load<Floats>(weights + (tap_line * Size + x) * kFloatLanes);
        }
      });
      if constexpr (kIsCode<T>) {
        if (is_padding(kWidth + y)) {
          for_each_use(y, [&](int line, int /*tap_line*/)
                              WEFT_INLINE_LAMBDA { add_padding(sums.at[line], taps[line]); });
          continue;
        }
      }
      const T* const input = y == 0 ? corner_ : pinned(corner_ + y * line_stride_);
#pragma GCC unroll 32
      for (int x = 0; x < kWidth; ++x) {
        // NOLINTNEXTLINE(misc-redundant-expression): the fringe may be the whole width.
        const bool is_outside = (x < kFringe || x >= kWidth - kFringe) && is_padding(x);
        if (!kIsCode<T> && is_outside) continue;
        const Floats value = is_outside ? padding() : read_(bytes_on(input, columns_[x]));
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
  // The columns on each side that may be padding.
  static constexpr int kFringe = WholeWidth ? Size / 2 : kWidth;

  WEFT_INLINE Floats padding() const {
    if constexpr (kIsCode<T>) return read_.padding;
    return Floats{};
  }

  // A whole line of it.
  WEFT_INLINE void add_padding(Floats (&sums)[kPixels], const Floats (&taps)[Size]) const {
    Floats weight = taps[0];
    unrolled<Size - 1>([&](int x) WEFT_INLINE_LAMBDA { weight += taps[x + 1]; });
    unrolled<kPixels>([&](int x) WEFT_INLINE_LAMBDA { sums[x] = fma(padding(), weight, sums[x]); });
  }

  // Calls `body(output, tap)` for each output along an axis whose window holds `input`.
  template <int Outputs = kLines, class Body>
  WEFT_INLINE static void for_each_use(int input, const Body& body) {
#pragma GCC unroll 8
    for (int output = 0; output < Outputs; ++output) {
      const int tap = input - output * Step;
      if (tap >= 0 && tap < Size) body(output, tap);
    }
  }

  WEFT_INLINE bool is_padding(int bit) const {
    return __builtin_expect((present_ & 1U << bit) == 0, false);
  }

  std::conditional_t<kIsCode<T>, CodeReader, FloatReader<T>> read_;
  const SlidingAxis& pixels_;
  std::int64_t line_stride_;
  const T* top_;
  std::uint32_t lines_;
  const T* corner_ = nullptr;
  std::uint32_t present_ = 0;  // A bit per column, then one per line.
  std::int64_t columns_[kWidth];
};

// The windows of a tile under any filter, tap by tap. Unless `WholeVectors`, there are fewer
// filters than lanes.
template <class T, bool WholeVectors>
class AnyWindows {
 public:
  static constexpr bool kWholeVectors = WholeVectors;
  static constexpr bool kWholeWidth = false;

  WEFT_INLINE AnyWindows(const DepthwiseBand<T>& band, std::int64_t line)
      : read_(band.centring, depthwise_unit(band.centring)), band_(band), line_(line) {}

  WEFT_INLINE std::int64_t taps() const {
    return band_.planes.size * band_.lines.size * band_.pixels.size;
  }

  WEFT_INLINE void move_to(std::int64_t pixel, std::int64_t filter) {
    pixel_ = pixel;
    filter_ = filter;
  }

  WEFT_INLINE void advance() { filter_ += kFloatLanes; }

  WEFT_INLINE void accumulate(Sums& sums, const float* weights) const {
    for (std::int64_t tap_z = 0; tap_z < band_.planes.size; ++tap_z) {
      const std::int64_t z = source(band_.planes, 0, tap_z);
      for (std::int64_t tap_y = 0; tap_y < band_.lines.size; ++tap_y) {
#pragma GCC unroll 2
        for (int line = 0; line < kLines; ++line) {
          const std::int64_t y = source(band_.lines, line_ + line, tap_y);
          if (!inside(band_.planes, z) || !inside(band_.lines, y)) continue;
          accumulate_line(sums.at[line],
                          band_.image + filter_ + z * band_.planes.stride + y * band_.lines.stride,
                          weights);
        }
        weights += band_.pixels.size * kFloatLanes;
      }
    }
  }

 private:
  WEFT_INLINE void accumulate_line(Floats (&sums)[kPixels], const T* line,
                                   const float* weights) const {
    const SlidingAxis& axis = band_.pixels;
    const std::int64_t lanes = WholeVectors ? kFloatLanes : band_.filters;
    const std::int64_t apart = axis.step * axis.stride;
    const auto add_taps = [&](const auto& is_inside) WEFT_INLINE_LAMBDA {
      std::int64_t left = source(axis, pixel_);
      for (std::int64_t tap = 0; tap < axis.size; ++tap, left += axis.dilation) {
        const auto weight = load<Floats>(weights + tap * kFloatLanes);
        const T* const input = pinned(line + left * axis.stride);
        unrolled<kPixels>([&](int x) WEFT_INLINE_LAMBDA {
          if (is_inside(left + x * axis.step))
            sums[x] = fma(read_(input + x * apart, lanes), weight, sums[x]);
        });
      }
    };
    if (WholeVectors && inside(axis, source(axis, pixel_)) &&
        inside(axis, source(axis, pixel_ + kPixels - 1, axis.size - 1))) {
      add_taps([](std::int64_t) { return true; });
    } else {
      add_taps([&](std::int64_t x) WEFT_INLINE_LAMBDA { return inside(axis, x); });
    }
  }

  FloatReader<T> read_;
  const DepthwiseBand<T>& band_;
  std::int64_t line_;
  std::int64_t pixel_ = 0;
  std::int64_t filter_ = 0;
};

}  // namespace weft::cpu::WEFT_ISA::depthwise
