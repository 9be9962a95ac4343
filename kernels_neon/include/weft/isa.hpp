#pragma once

#include <cstdint>

namespace weft::cpu {

/// An instruction set that the kernels are compiled for.
enum class Isa : std::uint8_t {
  PORTABLE,  ///< Plain 128-bit vectors, for any processor that has none of the others.
  NEON,      ///< AArch64 Advanced SIMD.
  AVX2,      ///< With FMA and F16C.
  AVX512,    ///< The F, BW, DQ and VL subsets.
};

}  // namespace weft::cpu
