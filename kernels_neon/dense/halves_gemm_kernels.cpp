// A dot step of bytes for up to one and a half vectors of columns. Each register of sums has half a
// vector of them, in two lanes each, and takes two words of a row at once. That halves the
// broadcasts, doubles the sums that hide the step's latency, and skips an empty half.
//
// Compiled only for AVX-512 with VNNI.
#include "kernels_neon/dense/code_gemm.hpp"
#include "kernels_neon/extended_table.hpp"
#include "kernels_neon/simd/integer_dot.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

template <int Rows, int Vectors>
struct HalfSums : RegisterBlock<Rows, Vectors + 1, Ints> {
  WEFT_INLINE void start(const Ints (&line)[Vectors]) {
    this->for_each([&](Ints& sum, int y, int x) WEFT_INLINE_LAMBDA {
      const Ints both = line[x / 2];
      sum = y > 0        ? this->at[0][x]
            : x % 2 == 0 ? permute<Spread<0>>(both, Ints{})
                         : permute<Spread<1>>(both, Ints{});
    });
  }

  template <class SlotOf>
  WEFT_INLINE void prefetch_residual(const CodeDestination& to, const SlotOf& slot_of) const {
    CodeBlock<Rows, Vectors>{}.prefetch_residual(to, slot_of);
  }

  template <class SlotOf>
  WEFT_INLINE void finish(const CodeDestination& to, const SlotOf& slot_of) const {
    CodeBlock<Rows, Vectors> rows;
    rows.for_each([&](Ints& sum, int y, int x) WEFT_INLINE_LAMBDA {
      const Ints first = this->at[y][2 * x];
      const Ints second = this->at[y][smaller(2 * x + 1, Vectors)];
      sum = wrapping_add(alternate_lanes<0>(first, second), alternate_lanes<1>(first, second));
    });
    rows.finish(to, slot_of);
  }

 private:
  // The lanes of one half, each followed by a lane of the other operand.
  template <int Half>
  struct Spread {
    static constexpr int of(int lane) {
      return lane % 2 == 0 ? (Half * kFloatLanes + lane) / 2 : kFloatLanes;
    }
  };
};

struct HalvesDot {
  static constexpr DotStep kForm{
      .name = "vpdpbusd", .element_bytes = 1, .elements = 8, .has_unsigned_rows = true};

  using Element = Code;
  template <int Rows, int Vectors>
  using Sums = HalfSums<Rows, Vectors>;

  static constexpr int kRows = 6;
  static constexpr int kStep = 2;
  static constexpr int kRun = 4;

  template <int Words, int Rows, int Vectors>
  WEFT_INLINE static void accumulate(Sums<Rows, Vectors>& sums, const float* const (&rows)[Rows],
                                     std::int64_t at, const float* panel) {
    unrolled<Words / kStep>([&](int step) WEFT_INLINE_LAMBDA {
      Ints right[Vectors + 1];
      unrolled<Vectors + 1>([&](int half) WEFT_INLINE_LAMBDA {
        right[half] = load<Ints>(panel + (step * kStep * Vectors + half) * kFloatLanes);
      });
      sums.for_each([&](Ints& sum, int row, int half) WEFT_INLINE_LAMBDA {
        const auto left =
            splat<Register<std::int64_t>>(load<std::int64_t>(rows[row] + at + step * kStep));
        sum = add_products(bit_cast<Ints>(left), right[half], sum);
      });
    });
  }
};

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

namespace weft::cpu {

template <>
HalvesKernels WEFT_KERNELS_FOR(HalvesKernels)() {
  using namespace WEFT_ISA;
  return {{HalvesDot::kForm, RollingProduct<HalvesDot, 2>::kernels(),
           Converter<Recoder<HalvesDot>, Code>::convert},
          3 * kFloatLanes / 2};
}

}  // namespace weft::cpu
