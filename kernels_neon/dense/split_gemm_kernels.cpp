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
#include "kernels_neon/dense/narrow_kernels.hpp"
#include "kernels_neon/simd/simd.hpp"

#if defined(WEFT_ISA_AVX2) || defined(WEFT_ISA_AVX512)

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/dense/code_gemm.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/integer_dot.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using Step = std::uint64_t;
constexpr int kStepWords = 2;

// What lies just before a row. Its quarters go on backwards from there.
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
    job.rows[row] = to - job.depth;
  }
}

template <bool UnsignedWeights>
void widen_panel(const float* panel, std::int64_t words, float* to) {
  widen<true>(panel, words, UnsignedWeights ? 0x80 : 0, to, words);
}

using Shorts = Register<std::int16_t>;
using Squares = Register<std::uint16_t>;

// Each half of the words of a step gets a limit for a quarter of its squared length. A product is
// at most that of the two lengths, and unsigned codes meet the positive weights or the negative
// ones at worst. A length of 256 comes out a little short, but by less than those of the codes are
// long.
void lower_limits(const float* panel, std::int64_t depth, std::int64_t width, float* limits) {
  using Weights = Register<std::int8_t>;
  const auto larger = [](Ints a, Ints b) WEFT_INLINE_LAMBDA {
    return bit_cast<Ints>(bit_cast<Squares>(a) > bit_cast<Squares>(b) ? bit_cast<Squares>(a)
                                                                      : bit_cast<Squares>(b));
  };
  for (std::int64_t step = 0; step < depth; step += kStepWords) {
    auto most = bit_cast<Ints>(splat<Squares>(1));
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
    const auto squares = static_cast<std::uint32_t>(fold_lanes(most, larger));
    unrolled<kStepWords>([&](int half) WEFT_INLINE_LAMBDA {
      const std::uint32_t limit = (1U << 28) / (squares >> 16 * half & 0xffff);
      if (limit < load<std::uint32_t>(limits + step + half)) store(limits + step + half, limit);
    });
  }
}

// One in so many steps may be split. On a Zen 3, anything from 3 to 10 is about as fast.
constexpr std::int64_t kStepsPerSplit = 8;
// Fewer would not pay for widening the weights.
constexpr std::int64_t kFewestWidenedRows = 12;

template <bool Signed>
class RowSplitter {
 public:
  // Gives up once it has half of the quarters that the block may have, and half of those that its
  // rows so far may have.
  static bool split(const RowSplitting& job) {
    const std::int64_t steps_per_split = job.row_count < kFewestWidenedRows ? 1 : kStepsPerSplit;
    const std::int64_t row_words = split_row_words(job.depth);
    float* const first = job.to + split_list_words(job.depth);
    std::int64_t quarters = 0;
    for (std::int64_t row = 0; (row = copy_rows(job, row, first)) < job.row_count; ++row) {
      quarters += split_row(first + row * row_words, job.depth, job.limits);
      if (2 * quarters * steps_per_split * kStepWords > (job.row_count + row + 1) * job.depth) {
        widen_rows<Signed>(job);
        return false;
      }
    }
    for (std::int64_t row = 0; row < job.row_count; ++row) job.rows[row] = first + row * row_words;
    return true;
  }

 private:
  using Bytes = Register<Code>;
  using SignedBytes = Register<std::int8_t>;
  static constexpr Step kEachByte = 0x0101010101010101;

  // Stops after a row that has to be split, and gives its number.
  [[gnu::noinline]] static std::int64_t copy_rows(const RowSplitting& rows, std::int64_t row,
                                                  float* first) {
    const RowSplitting job = rows;
    const std::int64_t row_words = split_row_words(job.depth);
    const auto flip = bit_cast<Ints>(splat<Bytes>(job.flip));
    for (float* copy = first + row * row_words; row < job.row_count; ++row, copy += row_words) {
      Ints total{};
      Ints too_large{};
      std::int64_t word = 0;
      const auto add = [&](Ints steps, Floats limits) WEFT_INLINE_LAMBDA {
        store(copy + word, steps);
        too_large |= check(steps, limits, total);
      };
      const Segment* segment = job.segments;
      do {
        const float* const from = job.rows[row] + segment->offset - word;
        const std::int64_t end = word + segment++->length;
        for (; word <= end - kFloatLanes; word = pinned(word + kFloatLanes))
          add(load<Ints>(from + word) ^ flip, load<Floats>(job.limits + word));
        if (word == end) continue;
        const auto lanes = static_cast<int>(end - word);
        add(bit_cast<Ints>(load_some(from + word, lanes)) ^ (flip & (kLaneNumbers<Ints> < lanes)),
            load_some(job.limits + word, lanes));
        word = end;
      } while (word < job.depth);
      const auto sum = static_cast<std::uint32_t>(fold_lanes(total, wrapping_add));
      store(copy - kSplitNoteWords, RowNotes{0, static_cast<std::int32_t>(sum * -128)});
      if (lane_bits(too_large) != 0) break;
    }
    return row;
  }

  // Which halves of these steps are too large. Signed codes are added to the `total`.
  WEFT_INLINE static Ints check(Ints steps, Floats limits, Ints& total) {
    // A 16-bit sum meets the same half of both words of a step. Here each such four share a word.
    const Shorts fours = permute<Sorted<4, 2>>(bit_cast<Shorts>(steps), Shorts{});
    if constexpr (Signed) {
      const auto sums_of = [](SignedBytes codes) WEFT_INLINE_LAMBDA {
        return sums_of_halves(pair_products(splat<Bytes>(1), codes));
      };
      const auto codes = bit_cast<SignedBytes>(fours);
      const Ints sums = sums_of(codes);
      total = wrapping_add(total, sums);
      return sums_of(codes > 0 ? codes : 0) - (sums < 0 ? sums : 0) > 128;
    } else {
      const Bytes over_quarters = (bit_cast<Bytes>(bit_cast<Squares>(fours) >> 2) & 63) + 1;
      const Shorts pairs =
          pair_products(bit_cast<Bytes>(fours), bit_cast<SignedBytes>(over_quarters));
      return sums_of_halves(pairs) > bit_cast<Ints>(limits);
    }
  }

  // Gives the number of quarters.
  WEFT_INLINE static std::int32_t split_row(float* row, std::int64_t depth, const float* limits) {
    std::int32_t quarters = 0;
    for_each_vector(depth, [&](std::int64_t first, std::int64_t lanes) WEFT_INLINE_LAMBDA {
      Ints unused{};
      std::uint32_t words = lane_bits(check(bit_cast<Ints>(load_some(row + first, lanes)),
                                            load_some(limits + first, lanes), unused));
      for (words = (words | words >> 1) & 0x5555; words != 0; words &= words - 1) {
        const auto word = static_cast<std::int32_t>(first + __builtin_ctz(words));
        const auto step = load<Step>(row + word);
        const Step signs = Signed ? step & 0x80 * kEachByte : 0;
        store(row + word, step & 3 * kEachByte);
        store(row - kSplitNoteWords - ++quarters * kSplitWordsPerStep,
              Quarter{word, (step >> 2 & 63 * kEachByte) | signs | signs >> 1});
      }
    });
    store(row - kSplitNoteWords, quarters);
    return quarters;
  }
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
  kernels.splitting = {RowSplitter<Signed>::split, widen_panel<Signed>, lower_limits};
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
