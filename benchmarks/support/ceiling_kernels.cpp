#include "benchmarks/support/ceiling_kernels.hpp"

#include "benchmarks/support/opaque.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

double multiply_add(std::int64_t rounds) {
  constexpr int kChains = kVectorRegisters * 3 / 4;
  const Floats factor = opaque(floats(0.731F));
  Floats chains[kChains];
#pragma GCC unroll 32
  for (Floats& chain : chains) chain = opaque(floats(0.3F));
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 32
    for (Floats& chain : chains) chain = fma(chain, factor, factor);
  }
#pragma GCC unroll 32
  for (const Floats chain : chains) opaque(chain);
  return 2.0 * kChains * kFloatLanes * static_cast<double>(rounds);
}

void read(const void* from, std::int64_t bytes) {
  constexpr int kStreams = 4;
  Ints sums[kStreams] = {};
  for (std::int64_t at = 0; at + 256 <= bytes; at += 256) {
#pragma GCC unroll 16
    for (int i = 0; i < 256 / kVectorBytes; ++i) {
      sums[i % kStreams] ^= load<Ints>(static_cast<const char*>(from) + at + i * kVectorBytes);
    }
  }
  opaque(sums[0] ^ sums[1] ^ sums[2] ^ sums[3]);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::bench::CeilingKernels
weft::cpu::kernels_for<weft::bench::CeilingKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::multiply_add, WEFT_ISA::read};
}
