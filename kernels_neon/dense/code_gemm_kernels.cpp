// The matrix product of codes. Without an extension it multiplies them as int16, less their zero
// points: x86's product of bytes could saturate.
#include "kernels_neon/dense/code_gemm.hpp"
#include "kernels_neon/extended_table.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

#if defined(WEFT_ISA_AVX2)
#include "kernels_neon/dense/wide_sweep.hpp"
#endif

namespace weft::cpu::WEFT_ISA {
namespace {

#if defined(WEFT_EXTENSION_I8MM)

// Two rows at a time. While they are summed, `at[2 p][v]` has the first two columns of vector `v`
// for both rows of pair `p`, and `at[2 p + 1][v]` the other two.
template <int Rows, int Vectors>
struct SquareSums : RegisterBlock<round_up(Rows, 2), Vectors, Ints> {
  WEFT_INLINE void start(const Ints (&line)[Vectors]) {
    this->for_each([&](Ints& sum, int y, int x)
                       WEFT_INLINE_LAMBDA { sum = halves(y % 2, line[x], line[x]); });
  }

  template <class SlotOf>
  WEFT_INLINE void prefetch_residual(const CodeDestination& to, const SlotOf& slot_of) const {
    CodeBlock<Rows, Vectors>{}.prefetch_residual(to, slot_of);
  }

  template <class SlotOf>
  WEFT_INLINE void finish(const CodeDestination& to, const SlotOf& slot_of) const {
    CodeBlock<Rows, Vectors> rows;
    rows.for_each([&](Ints& sum, int y, int x) WEFT_INLINE_LAMBDA {
      sum = halves(y % 2, this->at[y & ~1][x], this->at[y | 1][x]);
    });
    rows.finish(to, slot_of);
  }

 private:
  WEFT_INLINE static Ints halves(int which, Ints a, Ints b) {
    return which == 0 ? __builtin_shufflevector(a, b, 0, 1, 4, 5)
                      : __builtin_shufflevector(a, b, 2, 3, 6, 7);
  }
};

struct MatrixDot {
  static constexpr DotStep kForm{"smmla", 1, 8};

  using Element = Code;
  template <int Rows, int Vectors>
  using Sums = SquareSums<Rows, Vectors>;

  static constexpr int kRows = 6;
  static constexpr int kStep = 2;
  static constexpr int kRun = 4;

  template <int Words, int Rows, int Vectors>
  WEFT_INLINE static void accumulate(Sums<Rows, Vectors>& sums, const float* const (&rows)[Rows],
                                     std::int64_t at, const float* panel) {
    constexpr int kPairs = ceil_div(Rows, 2);
    unrolled<Words / kStep>([&](int step) WEFT_INLINE_LAMBDA {
      Ints left[kPairs];
      unrolled<kPairs>([&](int pair) WEFT_INLINE_LAMBDA {
        left[pair] = load_halves(rows[2 * pair] + at + step * kStep,
                                 rows[smaller(2 * pair + 1, Rows - 1)] + at + step * kStep);
      });
      unrolled<2 * Vectors>([&](int half) WEFT_INLINE_LAMBDA {
        const auto right = load<Ints>(panel + (step * 2 * Vectors + half) * kFloatLanes);
        unrolled<kPairs>([&](int pair) WEFT_INLINE_LAMBDA {
          Ints& sum = sums.at[2 * pair + half % 2][half / 2];
          sum = add_matrix_product(left[pair], right, sum);
        });
      });
    });
  }

 private:
  WEFT_INLINE static Ints load_halves(const float* first, const float* second) {
    return bit_cast<Ints>(
        Register<std::int64_t>{load<std::int64_t>(first), load<std::int64_t>(second)});
  }
};
using Dot = MatrixDot;

#elif defined(WEFT_EXTENSION)

struct ByteDot : WordDot<IntegerWords, Code> {
  static constexpr bool kIsVnni = kIsa != Isa::NEON;
  // `sdot` leaves no units idle, and AVX2 has too few registers.
  static constexpr bool kRolls = kIsa == Isa::AVX512;
  static constexpr DotStep kForm{.name = kIsVnni ? "vpdpbusd" : "sdot",
                                 .element_bytes = 1,
                                 .elements = 4,
                                 .has_unsigned_rows = kIsVnni};
};
using Dot = ByteDot;

#else

struct ShortDot : WordDot<IntegerWords, Code> {
  static constexpr DotStep kForm{
      .name = kShortDot, .element_bytes = 2, .elements = 2, .splits_words = kIsa == Isa::NEON};
};
using Dot = ShortDot;

#endif

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

namespace weft::cpu {

template <>
NarrowKernels<Code> WEFT_KERNELS_FOR(NarrowKernels<Code>)() {
  using namespace WEFT_ISA;
  NarrowKernels<Code> kernels = kernels_of_codes<Dot>();
#if defined(WEFT_ISA_AVX2) && !defined(WEFT_EXTENSION)
  kernels.gemm.sweep = WideSweep<Dot>::sweep;
#endif
  return kernels;
}

}  // namespace weft::cpu
