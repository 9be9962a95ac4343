// The matrix product of floats that are rounded to 16 bits; compiled only with an extension.
#include "kernels_neon/dense/conversion.hpp"
#include "kernels_neon/dense/gemm_tile.hpp"
#include "kernels_neon/extended_table.hpp"
#include "kernels_neon/simd/half_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

#if defined(WEFT_EXTENSION_BF16)

struct BFloat16Dot : WordDot<BFloat16Words, float> {
  static constexpr DotStep kForm{kIsa == Isa::NEON ? "bfdot" : "vdpbf16ps", 2, 2};
};
using Dot = BFloat16Dot;

#else

// The instruction sums in float16. So it takes only the 16 products of a run, which adds about as
// much error as rounding the factors did, and the runs are summed in float32.
struct Float16Dot {
  static constexpr DotStep kForm{
      .name = "float16 fmla", .element_bytes = 2, .elements = 8, .adjacent = 1};

  using Element = float;
  template <int Rows, int Vectors>
  using Sums = RegisterBlock<Rows, Vectors>;

  static constexpr int kRows = 4;  // Half of the registers hold sums, and a quarter those of a run.
  static constexpr int kStep = 4;
  static constexpr int kRun = 8;

  template <int Words, int Rows, int Vectors>
  WEFT_INLINE static void accumulate(Sums<Rows, Vectors>& sums, const float* const (&rows)[Rows],
                                     std::int64_t at, const float* panel) {
    constexpr int kWide = ceil_div(Vectors, 2);
    RegisterBlock<Rows, kWide, Halves> run{};
    unrolled<Words / kStep>([&](int step) WEFT_INLINE_LAMBDA {
      Halves left[Rows];
      unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
        left[row] = load<Halves>(rows[row] + at + step * kStep);
      });
      unrolled<kLanesOf<Halves> * kWide>([&](auto index) WEFT_INLINE_LAMBDA {
        constexpr int kLane = index / kWide;
        constexpr int kFirst = index % kWide * 2;
        const float* const from = panel + (step * kStep * 2 + kLane) * Vectors * 2 + kFirst * 2;
        const Halves right = kFirst + 1 < Vectors ? load<Halves>(from) : load_lower_halves(from);
        unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
          run.at[row][kFirst / 2] = half_fma_by<kLane>(right, left[row], run.at[row][kFirst / 2]);
        });
      });
    });
    sums.for_each([&](Floats& sum, int y, int x)
                      WEFT_INLINE_LAMBDA { sum += widen_half(run.at[y][x / 2], x % 2); });
  }
};
using Dot = Float16Dot;

#endif

struct Rounder {
  using Element = std::uint16_t;
  static constexpr int kLanes = kFloatLanes;

  WEFT_INLINE explicit Rounder(Centring /*centring*/) {}
  WEFT_INLINE HalfBits operator()(Floats x) const { return to_dot_operands(x); }
};

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

namespace weft::cpu {

template <>
NarrowKernels<float> WEFT_KERNELS_FOR(NarrowKernels<float>)() {
  using namespace WEFT_ISA;
  return {Dot::kForm, TiledProduct<Dot>::kernels(), Converter<Rounder, float>::convert};
}

}  // namespace weft::cpu
