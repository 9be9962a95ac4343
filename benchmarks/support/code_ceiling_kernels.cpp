#include "benchmarks/support/ceiling_kernels.hpp"
#include "benchmarks/support/opaque.hpp"
#include "kernels_neon/extended_table.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Per lane of one step.
#if defined(WEFT_EXTENSION_I8MM)
constexpr int kProducts = 8;
#elif defined(WEFT_EXTENSION)
constexpr int kProducts = 4;
#else
constexpr int kProducts = 2;
#endif

double multiply_add(std::int64_t rounds) {
  constexpr int kChains = kVectorRegisters * 3 / 4;
  const float row[] = {0.731F};
  IntegerWords<1> words;
  words.read(row);
  const auto factor = splat<Ints>(0x1234567);
  Ints chains[kChains];
#pragma GCC unroll 32
  for (Ints& chain : chains) chain = opaque(factor);
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 32
    for (Ints& chain : chains) {
#if defined(WEFT_EXTENSION_I8MM)
      chain = add_matrix_product(factor, factor, chain);
#else
      chain = words.fma_by<0>(factor, chain);
#endif
    }
  }
#pragma GCC unroll 32
  for (const Ints chain : chains) opaque(chain);
  return 2.0 * kProducts * kChains * kFloatLanes * static_cast<double>(rounds);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

namespace weft::cpu {

template <>
bench::CodeCeiling WEFT_KERNELS_FOR(bench::CodeCeiling)() {
  return {WEFT_ISA::multiply_add};
}

}  // namespace weft::cpu
