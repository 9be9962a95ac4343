// Prepares rows of codes for 16-bit sums; see split_gemm_kernels.cpp.
#pragma once

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/dense/narrow_kernels.hpp"
#include "kernels_neon/dense/tight_loops.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/integer_dot.hpp"
#include "kernels_neon/simd/lane_bits.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA {

using Step = std::uint64_t;
inline constexpr int kStepWords = 2;

// What lies just before a row. Its quarters go on backwards from there.
struct RowNotes {
  std::int32_t quarters;
  // For signed codes, what each sum gains. For the others, how many steps may share 16 bits.
  std::int32_t remark;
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

// Each half of the words of `Steps` steps gets a limit for a quarter of its squared length. A
// product is at most that of the two lengths, and unsigned codes meet the positive weights or the
// negative ones at worst. Weights of -128 come out a little short, but by less than the codes come
// out long.
template <int Steps>
void lower_limits(const float* panel, std::int64_t depth, std::int64_t width, float* limits) {
  using Weights = Register<std::int8_t>;
  constexpr int kWords = Steps * kStepWords;
  const auto larger = [](Ints a, Ints b) WEFT_INLINE_LAMBDA { return a > b ? a : b; };
  for (std::int64_t first = 0; first + kWords <= depth; first += kWords) {
    Ints most[] = {splat<Ints>(1), splat<Ints>(1)};
    for (std::int64_t column = 0; column < width; column += kFloatLanes) {
      Ints above[2] = {};
      Ints below[2] = {};
      const auto add = [](Ints(&halves)[2], Shorts squares) WEFT_INLINE_LAMBDA {
        halves[0] += bit_cast<Ints>(squares) & 0xffff;
        halves[1] += bit_cast<Ints>(squares) >> 16;
      };
      unrolled<kWords>([&](int word) WEFT_INLINE_LAMBDA {
        const auto weights = load<Weights>(panel + (first + word) * width + column);
        const auto bytes = bit_cast<Register<Code>>(weights);
        const Shorts negated = pair_products(weights < 0 ? -bytes : 0, weights);
        add(above, pair_products(weights > 0 ? bytes : 0, weights));
        add(below, -(negated > -32767 ? negated : -32767));
      });
      unrolled<2>([&](int half) WEFT_INLINE_LAMBDA {
        most[half] = larger(most[half], larger(above[half], below[half]));
      });
    }
    unrolled<kWords>([&](int word) WEFT_INLINE_LAMBDA {
      float* const limit = limits + first + word;
      const std::int32_t allowed = (1 << 28) / fold_lanes(most[word % 2], larger);
      if (allowed < load<std::int32_t>(limit)) store(limit, allowed);
    });
  }
}

// Makes the rows small enough for `Steps` steps to share their 16-bit sums.
template <bool Signed, int Steps>
class RowSplitter {
 public:
  // Gives up once it has split more than one in `steps_per_split` steps, of the rows so far and
  // `spare_rows` more.
  static bool split(const RowSplitting& job, std::int64_t steps_per_split,
                    std::int64_t spare_rows) {
    const std::int64_t row_words = split_row_words(job.depth);
    float* const first = job.to + split_list_words(job.depth);
    std::int64_t quarters = 0;
    for (std::int64_t row = 0; (row = copy_rows(job, row, first)) < job.row_count; ++row) {
      quarters += split_row(first + row * row_words, job.depth, limits_of(job));
      if (quarters * steps_per_split * kStepWords > (row + 1 + spare_rows) * job.depth)
        return false;
    }
    for (std::int64_t row = 0; row < job.row_count; ++row) job.rows[row] = first + row * row_words;
    return true;
  }

 private:
  using Bytes = Register<Code>;
  using SignedBytes = Register<std::int8_t>;
  static constexpr Step kEachByte = 0x0101010101010101;

  struct OtherStep {
    static constexpr int of(int word) { return word ^ kStepWords; }
  };

  WEFT_INLINE static const float* limits_of(const RowSplitting& job) {
    return job.limits + (Steps - 1) * job.depth;
  }

  // Stops after a row that has to be split, and gives its number.
  [[gnu::noinline]] static std::int64_t copy_rows(const RowSplitting& rows, std::int64_t row,
                                                  float* first) {
    const RowSplitting job = rows;
    const std::int64_t row_words = split_row_words(job.depth);
    const float* const all_limits = limits_of(job);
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
          add(load<Ints>(from + word) ^ flip, load<Floats>(all_limits + word));
        if (word == end) continue;
        const auto lanes = static_cast<int>(end - word);
        add(bit_cast<Ints>(load_some(from + word, lanes)) ^ (flip & (kLaneNumbers<Ints> < lanes)),
            load_some(all_limits + word, lanes));
        word = end;
      } while (word < job.depth);
      const auto sum = static_cast<std::uint32_t>(fold_lanes(total, wrapping_add));
      store(copy - kSplitNoteWords,
            RowNotes{0, Signed ? static_cast<std::int32_t>(sum * -128) : Steps});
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
      Ints squares = sums_of_halves(pairs);
      if constexpr (Steps == 2) squares += permute<OtherStep>(squares, squares);
      return squares > bit_cast<Ints>(limits);
    }
  }

  // Gives the number of quarters. Of steps that share their sums, the first is mostly enough.
  WEFT_INLINE static std::int32_t split_row(float* row, std::int64_t depth, const float* limits) {
    constexpr std::uint32_t kFirstSteps = Steps == 1 ? 0x5555 : 0x1111;
    std::int32_t quarters = 0;
    for_each_vector(depth, [&](std::int64_t first, std::int64_t lanes) WEFT_INLINE_LAMBDA {
      for (int turn = 0; turn < Steps; ++turn) {
        Ints unused{};
        std::uint32_t words = lane_bits(check(bit_cast<Ints>(load_some(row + first, lanes)),
                                              load_some(limits + first, lanes), unused));
        if (words == 0) break;
        words = (words | words >> 1) & kFirstSteps << turn * kStepWords;
        for (; words != 0; words &= words - 1) {
          const auto word = static_cast<std::int32_t>(first + __builtin_ctz(words));
          const auto step = load<Step>(row + word);
          const Step signs = Signed ? step & 0x80 * kEachByte : 0;
          store(row + word, step & 3 * kEachByte);
          store(row - kSplitNoteWords - ++quarters * kSplitWordsPerStep,
                Quarter{word, (step >> 2 & 63 * kEachByte) | signs | signs >> 1});
        }
      }
    });
    store(row - kSplitNoteWords, quarters);
    return quarters;
  }
};

template <bool Signed>
bool split_or_widen(const RowSplitting& job) {
  // With the spare rows, an eighth of the steps. On a Zen 3, a tenth to a third is about as fast.
  constexpr std::int64_t kStepsPerSplit = 16;
  constexpr std::int64_t kFewestWidenedRows = 12;  // Fewer would not pay for widening the weights.
  const std::int64_t steps_per_split = job.row_count < kFewestWidenedRows ? 1 : kStepsPerSplit;
  if (RowSplitter<Signed, 1>::split(job, steps_per_split, job.row_count)) return true;
  widen_rows<Signed>(job);
  return false;
}

}  // namespace weft::cpu::WEFT_ISA
