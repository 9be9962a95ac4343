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
// after the row. A block with many such steps is widened instead, for the product of int16.
#include "kernels_neon/dense/narrow_kernels.hpp"
#include "kernels_neon/simd/simd.hpp"

#if defined(WEFT_ISA_AVX2) || defined(WEFT_ISA_AVX512)

#include "kernels_neon/dense/code_gemm.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/integer_dot.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using Step = std::uint64_t;
constexpr int kStepWords = 2;

// What follows a row; and then come its quarters.
struct RowNotes {
  std::int32_t quarters;
  std::int32_t correction;  // Of each sum, for signed codes.
};
static_assert(sizeof(RowNotes) == kSplitNoteWords * sizeof(float));

struct [[gnu::packed]] Quarter {
  std::int32_t word;  // Where its step starts.
  Step codes;
};
static_assert(sizeof(Quarter) == kSplitWordsPerStep * sizeof(float));

// Stores the even bytes of some words as int16, and `apart` words further on the odd ones.
template <bool Signed>
WEFT_INLINE void widen(const float* from, std::int64_t words, Code flip, float* to,
                       std::int64_t apart) {
  using Pairs = Register<std::conditional_t<Signed, std::int16_t, std::uint16_t>>;
  for_each_vector(words, [&](std::int64_t word, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    const auto pairs = bit_cast<Register<std::uint16_t>>(
        bit_cast<Register<Code>>(load_some(from + word, lanes)) ^ flip);
    store_first(to + word, bit_cast<Ints>(bit_cast<Pairs>(pairs << 8) >> 8), lanes);
    store_first(to + word + apart, bit_cast<Ints>(bit_cast<Pairs>(pairs) >> 8), lanes);
  });
}

template <bool Signed>
void widen_rows(const RowSplitting& job) {
  for (std::int64_t row = 0; row < job.row_count; ++row) {
    float* to = job.to + row * split_row_words(job.depth);
    for (std::int64_t index = 0; index < job.segment_count; ++index) {
      const Segment segment = job.segments[index];
      widen<Signed>(job.rows[row] + segment.offset, segment.length, job.flip, to, job.depth);
      to += segment.length;
    }
  }
}

template <bool UnsignedWeights>
void widen_panel(const float* panel, std::int64_t words, float* to) {
  widen<true>(panel, words, UnsignedWeights ? 0x80 : 0, to, words);
}

using Shorts = Register<std::int16_t>;
using Squares = Register<std::uint16_t>;

// The first word of each step gets two squared lengths. Unsigned codes meet the positive weights or
// the negative ones at worst. A length of 256 comes out a little short.
void find_extremes(const float* panel, std::int64_t depth, std::int64_t width, float* extremes) {
  using Weights = Register<std::int8_t>;
  const auto larger = [](Ints a, Ints b) WEFT_INLINE_LAMBDA {
    return bit_cast<Ints>(bit_cast<Squares>(a) > bit_cast<Squares>(b) ? bit_cast<Squares>(a)
                                                                      : bit_cast<Squares>(b));
  };
  for (std::int64_t step = 0; step < depth; step += kStepWords) {
    auto most = splat<Ints>(load<std::int32_t>(extremes + step));
    for (std::int64_t column = 0; column < width; column += kFloatLanes) {
      Squares above{};
      Squares below{};
      unrolled<kStepWords>([&](int word) WEFT_INLINE_LAMBDA {
        const auto weights = load<Weights>(panel + (step + word) * width + column);
        const auto bytes = bit_cast<Register<Code>>(weights);
        const Shorts negated = pair_products(weights < 0 ? -bytes : 0, weights);
        above += bit_cast<Squares>(pair_products(weights > 0 ? bytes : 0, weights));
        below -= bit_cast<Squares>(negated > -32767 ? negated : -32767);
      });
      most = larger(most, larger(bit_cast<Ints>(above), bit_cast<Ints>(below)));
    }
    store(extremes + step, fold_lanes(most, larger));
  }
}

// Of the steps. On a Zen 3, anything from a tenth to a third is about as fast.
constexpr float kMostSplitShare = 0.125F;
// Fewer would not pay for widening the weights.
constexpr std::int64_t kFewestWidenedRows = 12;

template <bool Signed>
class RowSplitter {
 public:
  // Gives up once it has half of the quarters that the block may have, and half of those that its
  // rows so far may have.
  static bool split(const RowSplitting& rows) {
    const RowSplitting job = rows;
    const bool fits = try_splitting(job, job.row_count < kFewestWidenedRows ? 1 : kMostSplitShare);
    if (!fits) widen_rows<Signed>(job);
    for (std::int64_t row = 0; row < job.row_count; ++row)
      job.rows[row] = job.to + row * split_row_words(job.depth);
    return fits;
  }

 private:
  WEFT_INLINE static bool try_splitting(const RowSplitting& job, float most_share) {
    const float half_per_row = most_share * static_cast<float>(job.depth) / kStepWords / 2;
    float spare = half_per_row * static_cast<float>(job.row_count);
    for (std::int64_t row = 0; row < job.row_count; ++row) {
      RowSplitter splitter(job.to + row * split_row_words(job.depth), job);
      for (std::int64_t index = 0; index < job.segment_count; ++index) {
        splitter.add(job.rows[row] + job.segments[index].offset, job.segments[index].length);
      }
      store(splitter.row_ + job.depth, splitter.notes());
      spare += half_per_row - static_cast<float>(splitter.quarters_);
      if (spare < 0) return false;
    }
    return true;
  }

  using Steps = Register<Step>;
  static constexpr Step kEachByte = 0x0101010101010101;

  WEFT_INLINE RowSplitter(float* row, const RowSplitting& job)
      : row_(row),
        list_(row + job.depth + kSplitNoteWords),
        extremes_(job.extremes),
        flip_(job.flip * kEachByte) {}

  WEFT_INLINE void add(const float* from, std::int64_t words) {
    for (; words >= kFloatLanes; words -= kFloatLanes, from += kFloatLanes, word_ += kFloatLanes) {
      const Steps steps = load<Steps>(from) ^ flip_;
      store(row_ + word_, steps);
      check(steps, load<Steps>(extremes_ + word_));
    }
    for (; words > 0; words -= kStepWords, from += kStepWords, word_ += kStepWords) {
      const Step step = load<Step>(from) ^ flip_;
      store(row_ + word_, step);
      check(Steps{step}, Steps{load<Step>(extremes_ + word_)});
    }
  }

  // A 16-bit sum meets the same half of both words of a step. This moves the second to the first.
  WEFT_INLINE static Shorts partners(Shorts pairs) {
    return bit_cast<Shorts>(bit_cast<Steps>(pairs) >> 32);
  }

  WEFT_INLINE static Shorts sums_of_four(Register<std::int8_t> codes) {
    const Shorts pairs = pair_products(splat<Register<Code>>(1), codes);
    return pairs + partners(pairs);
  }

  WEFT_INLINE void check(Steps steps, Steps extremes) {
    Shorts too_large;
    if constexpr (Signed) {
      const auto codes = bit_cast<Register<std::int8_t>>(steps);
      const Shorts sums = sums_of_four(codes);
      const Shorts above = sums_of_four(codes > 0 ? codes : 0);
      too_large = (above > 128) | (above - sums > 128);
      total_ = add_products(bit_cast<Ints>(sums), bit_cast<Ints>(Steps{} + 0xff80ff80), total_);
    } else {
      // A product is at most that of the two lengths, whose squares may so reach nearly 2^30.
      const Steps over_quarters = (steps >> 2 & 63 * kEachByte) + kEachByte;
      const Shorts pairs = pair_products(bit_cast<Register<Code>>(steps),
                                         bit_cast<Register<std::int8_t>>(over_quarters));
      const Squares squares = bit_cast<Squares>(pairs) + bit_cast<Squares>(partners(pairs));
      too_large = high_products(squares, bit_cast<Squares>(extremes)) >= splat<Squares>(0xfff);
    }
    std::uint32_t words = lane_bits(bit_cast<Ints>(too_large) != 0) & 0x5555;
    for (; words != 0; words &= words - 1) [[unlikely]]
      split_step(word_ + __builtin_ctz(words));
  }

  WEFT_INLINE void split_step(std::int64_t word) {
    const auto step = load<Step>(row_ + word);
    const Step signs = Signed ? step & 0x80 * kEachByte : 0;
    store(row_ + word, step & 3 * kEachByte);
    store(list_ + quarters_++ * kSplitWordsPerStep,
          Quarter{static_cast<std::int32_t>(word),
                  (step >> 2 & 63 * kEachByte) | signs | signs >> 1});
  }

  WEFT_INLINE RowNotes notes() const {
    std::uint32_t correction = 0;
    if constexpr (Signed) {
      unrolled<kFloatLanes / kStepWords>(
          [&](int step) WEFT_INLINE_LAMBDA { correction += total_[step * kStepWords]; });
    }
    return {quarters_, static_cast<std::int32_t>(correction)};
  }

  float* row_;
  float* list_;
  const float* extremes_;
  Step flip_;
  std::int64_t word_ = 0;
  std::int32_t quarters_ = 0;
  Ints total_{};  // The codes so far, times -128.
};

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

  template <int Rows, int Vectors>
  WEFT_INLINE static void add_lists(Sums<Rows, Vectors>& sums, const float* const (&rows)[Rows],
                                    std::int64_t depth, const float* panel) {
    unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
      const float* const notes = rows[row] + depth;
      const float* quarter[] = {notes + kSplitNoteWords};
      for (auto left = load<RowNotes>(notes).quarters; left > 0;
           --left, *quarter += kSplitWordsPerStep) {
        add_step<4>(&sums.at[row], quarter, 1,
                    panel + std::int64_t{load<std::int32_t>(*quarter)} * Vectors * kFloatLanes);
      }
      if constexpr (Signed) {
        const auto correction = splat<Ints>(load<std::int32_t>(notes + 1));
        unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
          sums.at[row][v] = wrapping_add(sums.at[row][v], correction);
        });
      }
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
  kernels.splitting = {RowSplitter<Signed>::split, widen_panel<Signed>, find_extremes};
  return kernels;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

#endif

namespace weft::cpu {

template <>
SplitKernels kernels_for<SplitKernels, WEFT_ISA::kIsa>() {
#if defined(WEFT_ISA_AVX2) || defined(WEFT_ISA_AVX512)
  return {WEFT_ISA::split_kernels<false>(), WEFT_ISA::split_kernels<true>()};
#else
  return {};
#endif
}

}  // namespace weft::cpu
