// The product of any codes by light weights, for AVX2 without VNNI. Two such products fit 16 bits,
// so vpmaddubsw takes the rows as they are.
#include "kernels_neon/dense/narrow_kernels.hpp"
#include "kernels_neon/simd/simd.hpp"

#if defined(WEFT_ISA_AVX2)

#include "kernels_neon/dense/code_gemm.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

struct LightDot : WordDot<LightWords, Code> {
  static constexpr DotStep kForm{
      .name = "light vpmaddubsw", .element_bytes = 1, .elements = 4, .has_unsigned_rows = true};
  static constexpr int kRows = 4;  // The ones take a register.
  static constexpr bool kHasLongSteps = true;
};

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

#endif

namespace weft::cpu {

template <>
LightKernels kernels_for<LightKernels, WEFT_ISA::kIsa>() {
#if defined(WEFT_ISA_AVX2)
  using namespace WEFT_ISA;
  return {{.dot = LightDot::kForm,
           .gemm = product_of_codes<LightDot>(),
           .convert = Converter<Recoder<LightDot>, Code>::convert}};
#else
  return {};
#endif
}

}  // namespace weft::cpu
