// Depthwise 3x3 filters of codes, whose stacks slide along the lines in registers.
#pragma once

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/dense/code_stack_kernels.hpp"
#include "kernels_neon/dense/requantize.hpp"
#include "kernels_neon/simd/folds.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// A `SlidingKernel`. It does without masks, which cost a Zen 5 a tenth more time or more.
template <int Step, int Folds>
class SlidingStacks {
 public:
  static void convolve(const StackedBand& band, std::int64_t first_filter, const float* weights) {
    const SlidingStacks panel(band, first_filter, weights);
    for (std::int64_t line = 0; line < band.lines.outputs; line += kLines) panel.slide(band, line);
  }

 private:
  using Bytes = Register<Code>;
  static constexpr int kFilters = kVectorBytes / Folds;
  using Fold = Vector<Code, kFilters>;
  static constexpr int kSize = kSlidingSize;
  static constexpr int kLines = (kStackHeight - kSize) / Step + 1;
  static constexpr int kHeight = (kLines - 1) * Step + kSize;

  struct Column {
    Bytes stacks[kStackHeight];
  };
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
      const std::int64_t first = first_filter + v * kFloatLanes % kFilters;
      starts_[v] = bias_at(band.to, first, kFloatLanes);
      factors_[v] = load<Floats>(band.to.factors + first);
    });
    if constexpr (kVectorBytes > 16) {
      zip_rounds<4, kFloatLanes, 4>(starts_);
      zip_rounds<4, kFloatLanes, 4>(factors_);
    }
    unrolled<4>([&](int v) WEFT_INLINE_LAMBDA {
      starts_[v] = wrapping_add(starts_[v], load<Ints>(weights + v * kFloatLanes));
    });
  }

  WEFT_INLINE void slide(const StackedBand& band, std::int64_t first_line) const {
    // Otherwise the second line is computed from anything, and then overwritten by the first.
    const bool has_all_lines = first_line + kLines <= band.lines.outputs;
    Cursor from{{}, pixels_.first};
    unrolled<kHeight>([&](int y) WEFT_INLINE_LAMBDA {
      const std::int64_t line =
          band.lines.first + first_line * Step + (has_all_lines ? y : smaller(y, kSize - 1));
      const bool is_read = line >= 0 && line < band.lines.extent;
      from.lines[y] = (is_read ? band.image + line * band.lines.stride : padding_) + first_filter_ +
                      pixels_.first * pixels_.stride;
    });
    const std::int64_t stride = band.to.stride;
    Code* to = band.to.data + first_filter_ + first_line * band.line_pixels * stride;
    const std::int64_t line_bytes = has_all_lines ? band.line_pixels * stride : 0;

    Column window[kSize];
    unrolled<kSize - Step>([&](int x) WEFT_INLINE_LAMBDA { window[x] = stack_up(from); });
    for (std::int64_t left = fold_pixels_; left > 0; --left, to += stride) {
      unrolled<Step>([&](int x) WEFT_INLINE_LAMBDA { window[kSize - Step + x] = stack_up(from); });
      RegisterBlock<kLines, 4> steps = multiply(window);
      Bytes codes[kLines];
      round_to_codes([&](int y, int v) WEFT_INLINE_LAMBDA { return steps.at[y][v]; },
                     to_last_steps(steps, epilogue_, [] {}), codes);
      unrolled<kLines * Folds>([&](auto i) WEFT_INLINE_LAMBDA {
        constexpr int kLine = kLines - 1 - i / Folds;
        store(to + kLine * line_bytes + fold_starts_[i % Folds] * stride,
              part_of<Fold, i % Folds>(codes[kLine]));
      });
      unrolled<kSize - Step>([&](int x) WEFT_INLINE_LAMBDA { window[x] = window[x + Step]; });
    }
  }

  WEFT_INLINE Column stack_up(Cursor& from) const {
    Column result;
    const auto read = [&](const auto& is_inside) WEFT_INLINE_LAMBDA {
      unrolled<kHeight>([&](int y) WEFT_INLINE_LAMBDA {
        result.stacks[y] = load_folds<Folds>([&](int fold) WEFT_INLINE_LAMBDA {
          const std::int64_t apart = Step * fold_starts_[fold];
          return is_inside(from.column + apart) ? from.lines[y] + apart * pixels_.stride : padding_;
        });
        from.lines[y] = pinned(from.lines[y] + pixels_.stride);
      });
    };
    if (from.column >= 0 && from.column < pixels_.extent - Step * fold_starts_[Folds - 1])
        [[likely]] {
      read([](std::int64_t) { return true; });
    } else {
      read([&](std::int64_t x) { return Folds > 1 && x >= 0 && x < pixels_.extent; });
    }
    ++from.column;
    if (flip_ != 0) [[unlikely]]
      unrolled<kHeight>([&](int y) WEFT_INLINE_LAMBDA { result.stacks[y] ^= flip_; });
    result.stacks[kStackHeight - 1] = result.stacks[kHeight - 1];
    zip_rounds<kStackHeight, 16>(result.stacks);
    return result;
  }

  WEFT_INLINE RegisterBlock<kLines, 4> multiply(const Column (&window)[kSize]) const {
    CodeBlock<kLines, 4> sums;
    sums.start(starts_);
    unrolled<kSize>([&](int x) WEFT_INLINE_LAMBDA {
      sums.for_each([&](Ints& sum, int y, int v) WEFT_INLINE_LAMBDA {
        const float* const taps = weights_ + ((y * kSize + x) * 4 + v) * kFloatLanes;
        sum = add_products(bit_cast<Ints>(window[x].stacks[v]), load<Ints>(taps), sum);
      });
    });
    RegisterBlock<kLines, 4> steps = sums.as_floats();
    steps.for_each([&](Floats& value, int, int v) WEFT_INLINE_LAMBDA { value *= factors_[v]; });
    return steps;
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

}  // namespace
}  // namespace weft::cpu::WEFT_ISA
