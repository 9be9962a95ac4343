// The product of codes as bytes, for x86 without VNNI.
//
// vpmaddubsw multiplies twice as many elements as vpmaddwd, unsigned by signed, but its sums have
// 16 bits. Four small codes cannot overflow those:
//
//   unsigned codes by signed weights, if as a vector they are short enough for the longest four
//   weights that they meet; or
//   signed codes whose positive and whose negative ones add up to 128 at most, by the weights plus
//   128, which the row's sum then makes up for.
//
// Nearly all calibrated activations are that small. So a row is taken in steps of eight codes, and
// one that is too large is split: its lowest two bits stay, and a quarter of the rest is listed
// before the row. A block with many such steps is widened instead, for the product of int16.
//
// Unsigned codes are often small enough for two steps to share their 16-bit sums.
#include "kernels_neon/dense/narrow_kernels.hpp"
#include "kernels_neon/simd/simd.hpp"

#if defined(WEFT_ISA_AVX2) || defined(WEFT_ISA_AVX512)

#include "kernels_neon/dense/code_gemm.hpp"
#include "kernels_neon/dense/row_splitting.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

template <bool Signed>
struct SplitDot {
  static constexpr DotStep kForm{.name = "vpmaddubsw",
                                 .element_bytes = 1,
                                 .elements = 8,
                                 .adjacent = 4,
                                 .has_unsigned_rows = !Signed,
                                 .has_unsigned_weights = Signed};

  using Element = Code;
  template <int Rows, int Vectors>
  using Sums = CodeBlock<Rows, Vectors>;

  static constexpr int kRows = 4;  // A step holds two words of weights for each vector.
  static constexpr int kStep = kStepWords;
  static constexpr int kRun = 8;

  template <int Words, int Rows, int Vectors>
  WEFT_INLINE static void accumulate(Sums<Rows, Vectors>& sums, const float* const (&rows)[Rows],
                                     std::int64_t at, const float* panel) {
    unrolled<Words / kStep>([&](int step) WEFT_INLINE_LAMBDA {
      add_step<1>(sums.at, rows, at + step * kStep, panel + step * kStep * Vectors * kFloatLanes);
    });
  }

  // What the rows' notes add to the sums.
  template <int Rows, int Vectors>
  WEFT_INLINE static void add_notes(Sums<Rows, Vectors>& sums, const float* const (&rows)[Rows],
                                    const float* panel) {
    unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
      const float* const notes = rows[row] - kSplitNoteWords;
      if constexpr (Signed) {
        const auto correction = splat<Ints>(load<std::int32_t>(notes + 1));
        unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
          sums.at[row][v] = wrapping_add(sums.at[row][v], correction);
        });
      }
      std::int32_t left = load<RowNotes>(notes).quarters;
      if (__builtin_expect(left == 0, true)) return;
      const float* quarter[] = {notes};
      do {
        *quarter -= kSplitWordsPerStep;
        add_step<4>(&sums.at[row], quarter, 1,
                    panel + std::int64_t{load<std::int32_t>(*quarter)} * Vectors * kFloatLanes);
      } while (--left > 0);
    });
  }

 private:
  template <std::int16_t Times, int Rows, int Vectors>
  WEFT_INLINE static void add_step(Ints (*sums)[Vectors], const float* const (&rows)[Rows],
                                   std::int64_t at, const float* panel) {
    constexpr int kHeld = Rows == 1 ? 1 : Vectors;
    unrolled<Vectors / kHeld>([&](int first) WEFT_INLINE_LAMBDA {
      Ints weights[kHeld][kStep];
      unrolled<kHeld * kStep>([&](int i) WEFT_INLINE_LAMBDA {
        weights[i % kHeld][i / kHeld] =
            load<Ints>(panel + (i / kHeld * Vectors + first + i % kHeld) * kFloatLanes);
      });
      unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
        const Ints codes[] = {splat<Ints>(load<std::int32_t>(rows[row] + at)),
                              splat<Ints>(load<std::int32_t>(rows[row] + at + 1))};
        unrolled<kHeld>([&](int v) WEFT_INLINE_LAMBDA {
          Ints& sum = sums[row][first + v];
          sum = add_small_products<Times>(Signed ? weights[v] : codes, Signed ? codes : weights[v],
                                          sum);
        });
      });
    });
  }
};

template <bool Signed>
WEFT_INLINE NarrowKernels<Code> split_kernels() {
  NarrowKernels<Code> kernels = kernels_of_codes<SplitDot<Signed>>();
  kernels.splitting = {split_or_widen<Signed>, widen_panel<Signed>, lower_limits<1>};
  return kernels;
}

#if defined(WEFT_ISA_AVX2)

// Two steps share their 16-bit sums, which on a Zen 3 takes 0.89 of the time.
struct DoubleDot : SplitDot<false> {
  static constexpr int kStep = 2 * kStepWords;
  static constexpr int kHeld = 3;  // Vectors of weights; each row reads the others anew.

  template <int Words, int Rows, int Vectors>
  WEFT_INLINE static void accumulate(Sums<Rows, Vectors>& sums, const float* const (&rows)[Rows],
                                     std::int64_t at, const float* panel) {
    unrolled<Words / kStep>([&](int step) WEFT_INLINE_LAMBDA {
      const auto read = [&](int i) WEFT_INLINE_LAMBDA {
        return load<Register<std::int8_t>>(panel + (step * kStep * Vectors + i) * kFloatLanes);
      };
      Register<std::int8_t> held[kHeld];
      unrolled<kHeld>([&](int i) WEFT_INLINE_LAMBDA { held[i] = read(i); });
      unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
        panel = unrelated(panel);
        Shorts halves[Vectors];
        unrolled<kStep * Vectors>([&](int i) WEFT_INLINE_LAMBDA {
          const auto codes =
              splat<Ints>(load<std::int32_t>(rows[row] + at + step * kStep + i / Vectors));
          const Shorts pairs =
              pair_products(bit_cast<Register<Code>>(codes), i < kHeld ? held[i] : read(i));
          halves[i % Vectors] = i < Vectors ? pairs : added_in_turn(halves[i % Vectors], pairs);
        });
        unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
          sums.at[row][v] = added_in_turn(sums.at[row][v], sums_of_halves(halves[v]));
        });
      });
    });
  }
};

// Takes double steps for a block whose rows need few more splits for them.
class DoublingProduct {
 public:
  WEFT_INLINE static NarrowKernels<Code> kernels() {
    NarrowKernels<Code> kernels = split_kernels<false>();
    kernels.gemm.multiply = multiply;
    kernels.gemm.sweep = sweep;
    kernels.splitting.split = split;
    kernels.splitting.lower_limits = lower_both_limits;
    return kernels;
  }

 private:
  // Measured on a Zen 3. With fewer columns, the wrong branches around a split eat up the gain.
  static constexpr std::int64_t kStepsPerSplit = 24;
  static constexpr std::int64_t kFewestColumns = 96;

  WEFT_INLINE static bool are_whole_runs(const Segment* segments, std::int64_t count) {
    std::int64_t lengths = 0;
    for (std::int64_t index = 0; index < count; ++index) lengths |= segments[index].length;
    return lengths % DoubleDot::kRun == 0;
  }

  WEFT_INLINE static bool may_double(const float* const* rows) {
    return load<RowNotes>(rows[0] - kSplitNoteWords).remark == 2;
  }

  WEFT_INLINE static GemmKernelsOf<Code> product_for(bool doubles) {
    return doubles ? TiledProduct<DoubleDot>::kernels() : TiledProduct<SplitDot<false>>::kernels();
  }

  static void lower_both_limits(const float* panel, std::int64_t depth, std::int64_t width,
                                float* limits) {
    lower_limits<1>(panel, depth, width, limits);
    lower_limits<2>(panel, depth, width, limits + depth);
  }

  static bool split(const RowSplitting& job) {
    const bool may_pay = job.row_count > 1 && job.columns >= kFewestColumns &&
                         are_whole_runs(job.segments, job.segment_count);
    const std::int64_t spare_rows = job.row_count / 8;  // A failed attempt should end soon.
    return (may_pay && RowSplitter<false, 2>::split(job, kStepsPerSplit, spare_rows)) ||
           split_or_widen<false>(job);
  }

  static void multiply(const PanelProductOf<Code>& product) {
    const bool doubles = may_double(product.rows) &&
                         are_whole_runs(product.segments, product.segment_count) &&
                         (product.skipped_first | product.skipped_between) % DoubleDot::kStep == 0;
    product_for(doubles).multiply(product);
  }

  static void sweep(const SweepOf<Code>& product) {
    product_for(may_double(product.rows)).sweep(product);
  }
};

#endif

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

#endif

namespace weft::cpu {

template <>
SplitKernels kernels_for<SplitKernels, WEFT_ISA::kIsa>() {
#if defined(WEFT_ISA_AVX2)
  return {WEFT_ISA::DoublingProduct::kernels(), WEFT_ISA::split_kernels<true>()};
#elif defined(WEFT_ISA_AVX512)
  return {WEFT_ISA::split_kernels<false>(), WEFT_ISA::split_kernels<true>()};
#else
  return {};
#endif
}

}  // namespace weft::cpu
