// Depthwise convolution by stacks of two int16, for AVX2 without VNNI.
#include "kernels_neon/dense/code_stack_kernels.hpp"
#include "kernels_neon/simd/simd.hpp"

#if defined(WEFT_ISA_AVX2)

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/dense/sliding_stacks.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Within each 16 bytes, of the channels in word `V`.
template <int V>
WEFT_INLINE Ints pairs_of(Bytes first, Bytes second) {
  const Bytes half = permute<Zipped<kVectorBytes, 16, 1, V / 2>>(first, second);
  return bit_cast<Ints>(permute<Zipped<kVectorBytes, 16, 1, V % 2>>(half, Bytes{}));
}

// For `SlidingStacks`. Keeps the sums of the windows that have begun, and adds each column to them
// all. The odd line at the bottom makes pairs with its own previous column.
template <int Size, int Step>
class KeptSums {
 public:
  static constexpr int kSize = Size;
  static constexpr int kStep = Step;
  static constexpr int kLines = 1;

  WEFT_INLINE KeptSums(const auto& next_column, const Ints (&starts)[4], const float* weights)
      : starts_(starts), weights_(weights) {
    unrolled<Size - Step>([&](auto x) WEFT_INLINE_LAMBDA { add<x>(next_column()); });
  }

  WEFT_INLINE CodeBlock<1, 4> next_sums(const auto& next_column) {
    unrolled<Step>([&](auto x) WEFT_INLINE_LAMBDA { add<Size - Step + x>(next_column()); });
    const CodeBlock<1, 4> sums = begun_[0];
    unrolled<kBegun - 1>([&](int i) WEFT_INLINE_LAMBDA { begun_[i] = begun_[i + 1]; });
    return sums;
  }

 private:
  static constexpr int kBegun = (Size - 1) / Step + 1;
  static constexpr int kStacks = Size / 2 + 1;

  // It is column `X` of the oldest window.
  template <int X>
  WEFT_INLINE void add(const Column<Size>& column) {
    // There are no registers to keep these in.
    const float* const weights = unrelated(weights_);
    const auto& starts = *unrelated(&starts_);
    unrolled<4>([&](auto v) WEFT_INLINE_LAMBDA {
      if constexpr (X % Step == 0) begun_[X / Step].at[0][v] = starts[v];
      unrolled<kStacks>([&](int stack) WEFT_INLINE_LAMBDA {
        const bool is_bottom = stack == kStacks - 1;
        const Ints pairs = is_bottom
                               ? pairs_of<v>(bottom_, column.lines[Size - 1])
                               : pairs_of<v>(column.lines[2 * stack], column.lines[2 * stack + 1]);
        unrolled<X / Step + 1>([&](int window) WEFT_INLINE_LAMBDA {
          const int x = X - window * Step;
          if (is_bottom && x % 2 == 1) return;
          const float* const taps = weights + ((x * kStacks + stack) * 4 + v) * kFloatLanes;
          Ints& sum = begun_[window].at[0][v];
          sum = add_products_with(pairs, taps, sum);
        });
      });
    });
    bottom_ = column.lines[Size - 1];
  }

  const Ints (&starts_)[4];
  const float* weights_;
  CodeBlock<1, 4> begun_[kBegun];
  Bytes bottom_{};
};

SlidingKernel slider(std::int64_t size, std::int64_t step, std::int64_t folds) {
  if (size == 3 && step == 1) return slider_of<KeptSums<3, 1>>(folds);
  if (size == 3 && step == 2) return slider_of<KeptSums<3, 2>>(folds);
  if (size == 5 && step == 1) return slider_of<KeptSums<5, 1>>(folds);
  if (size == 5 && step == 2) return slider_of<KeptSums<5, 2>>(folds);
  return nullptr;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

#endif

namespace weft::cpu {

template <>
StackKernels kernels_for<StackKernels, WEFT_ISA::kIsa>() {
#if defined(WEFT_ISA_AVX2)
  using namespace WEFT_ISA;
  return {.dot = kShortDot,
          .height = 2,
          .has_unsigned_rows = true,
          .lanes = kFloatLanes,
          .panel_filters = kVectorBytes,
          .tile_pixels = 1,
          .convolve = nullptr,
          .slider = slider};
#else
  return {};
#endif
}

}  // namespace weft::cpu
