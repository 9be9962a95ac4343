// Depthwise square filters of codes, whose windows slide along the lines in registers.
#pragma once

#include "kernels_neon/dense/code_stack_kernels.hpp"
#include "kernels_neon/dense/requantize.hpp"
#include "kernels_neon/simd/folds.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using Bytes = Register<Code>;

// A register of channels from each of some lines.
template <int Height>
struct Column {
  Bytes lines[Height];
};

// A `SlidingKernel`. `Windows` takes columns as it needs them, and gives the sums of one pixel
// after another. All this does without masks, which cost a Zen 5 a tenth more time or more.
template <class Windows, int Folds>
class SlidingStacks {
 public:
  static void convolve(const StackedBand& band, std::int64_t first_filter, const float* weights) {
    const SlidingStacks panel(band, first_filter, weights);
    for (std::int64_t line = 0; line < band.lines.outputs; line += kLines) panel.slide(band, line);
  }

 private:
  static constexpr int kFilters = kVectorBytes / Folds;
  using Fold = Vector<Code, kFilters>;
  static constexpr int kStep = Windows::kStep;
  static constexpr int kLines = Windows::kLines;
  static constexpr int kHeight = (kLines - 1) * kStep + Windows::kSize;

  // The next column of each line, in the first fold.
  struct Cursor {
    const Code* lines[kHeight];
    std::int64_t column;
  };

  WEFT_INLINE SlidingStacks(const StackedBand& band, std::int64_t first_filter,
                            const float* weights)
      : first_filter_(first_filter),
        weights_(weights + kVectorBytes),
        pixels_(band.pixels),
        fold_pixels_(ceil_div(band.pixels.outputs, Folds)),
        padding_(reinterpret_cast<const Code*>(band.scratch)),
        flip_(band.flip),
        epilogue_{DataType::U8, band.to.epilogue->product} {
    unrolled<Folds>([&](int fold) WEFT_INLINE_LAMBDA {
      fold_starts_[fold] =
          fold == 0 ? 0 : smaller(fold * fold_pixels_, pixels_.outputs - fold_pixels_);
    });
    unrolled<4>([&](int v) WEFT_INLINE_LAMBDA {
      const auto gather = [&](const auto* per_filter) WEFT_INLINE_LAMBDA {
        return load_folds<kVectorBytes / 16>([&](int part) WEFT_INLINE_LAMBDA {
          return per_filter + first_filter + (16 * part + 4 * v) % kFilters;
        });
      };
      const Ints bias = band.to.bias != nullptr ? bit_cast<Ints>(gather(band.to.bias)) : Ints{};
      starts_[v] = wrapping_add(bias, load<Ints>(weights + v * kFloatLanes));
      factors_[v] = bit_cast<Floats>(gather(band.to.factors));
    });
  }

  WEFT_INLINE void slide(const StackedBand& band, std::int64_t first_line) const {
    // Otherwise the second line is computed from anything, and then overwritten by the first.
    const bool has_all_lines = first_line + kLines <= band.lines.outputs;
    Cursor from{{}, pixels_.first};
    unrolled<kHeight>([&](int y) WEFT_INLINE_LAMBDA {
      const std::int64_t line = band.lines.first + first_line * kStep +
                                (has_all_lines ? y : smaller(y, Windows::kSize - 1));
      const bool is_read = line >= 0 && line < band.lines.extent;
      from.lines[y] = (is_read ? band.image + line * band.lines.stride : padding_) + first_filter_ +
                      pixels_.first * pixels_.stride;
    });
    const std::int64_t stride = band.to.stride;
    Code* to = band.to.data + first_filter_ + first_line * band.line_pixels * stride;
    const std::int64_t line_bytes = has_all_lines ? band.line_pixels * stride : 0;

    const auto next_column = [&]() WEFT_INLINE_LAMBDA { return read_column(from); };
    Windows windows(next_column, starts_, weights_);
    for (std::int64_t left = fold_pixels_; left > 0; --left, to += stride) {
      RegisterBlock<kLines, 4> steps = windows.next_sums(next_column).as_floats();
      steps.for_each([&](Floats& value, int, int v) WEFT_INLINE_LAMBDA { value *= factors_[v]; });
      Bytes codes[kLines];
      round_to_codes([&](int y, int v) WEFT_INLINE_LAMBDA { return steps.at[y][v]; },
                     to_last_steps(steps, epilogue_, [] {}), codes);
      unrolled<kLines * Folds>([&](auto i) WEFT_INLINE_LAMBDA {
        constexpr int kLine = kLines - 1 - i / Folds;
        store(to + kLine * line_bytes + fold_starts_[i % Folds] * stride,
              part_of<Fold, i % Folds>(codes[kLine]));
      });
    }
  }

  WEFT_INLINE Column<kHeight> read_column(Cursor& from) const {
    Column<kHeight> result;
    const auto read = [&](const auto& is_inside) WEFT_INLINE_LAMBDA {
      unrolled<kHeight>([&](int y) WEFT_INLINE_LAMBDA {
        result.lines[y] = load_folds<Folds>([&](int fold) WEFT_INLINE_LAMBDA {
          const std::int64_t apart = kStep * fold_starts_[fold];
          return is_inside(from.column + apart) ? from.lines[y] + apart * pixels_.stride : padding_;
        });
        from.lines[y] = pinned(from.lines[y] + pixels_.stride);
      });
    };
    if (from.column >= 0 && from.column < pixels_.extent - kStep * fold_starts_[Folds - 1])
        [[likely]] {
      read([](std::int64_t) { return true; });
    } else {
      read([&](std::int64_t x) { return Folds > 1 && x >= 0 && x < pixels_.extent; });
    }
    ++from.column;
    if (flip_ != 0) [[unlikely]]
      unrolled<kHeight>([&](int y) WEFT_INLINE_LAMBDA { result.lines[y] ^= flip_; });
    return result;
  }

  std::int64_t first_filter_;
  const float* weights_;
  SlidingAxis pixels_;
  std::int64_t fold_pixels_;
  std::int64_t fold_starts_[Folds];  // The last folds may overlap.
  const Code* padding_;
  Code flip_;
  CodeEpilogue epilogue_;
  Ints starts_[4];
  Floats factors_[4];
};

template <class Windows>
WEFT_INLINE SlidingKernel slider_of(std::int64_t folds) {
  return folds == 1   ? SlidingStacks<Windows, 1>::convolve
         : folds == 2 ? SlidingStacks<Windows, 2>::convolve
                      : SlidingStacks<Windows, kMostFolds>::convolve;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA
