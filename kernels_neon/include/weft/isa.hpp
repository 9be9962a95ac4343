#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace weft::cpu {

/// An instruction set that the kernels are compiled for.
enum class Isa : std::uint8_t {
  PORTABLE,  ///< Plain 128-bit vectors, for any processor that has none of the others.
  NEON,      ///< AArch64 Advanced SIMD.
  AVX2,      ///< With FMA and F16C.
  AVX512,    ///< The F, BW, DQ and VL subsets.
};

/// Optional instructions, for which only the products of narrow types are compiled again.
enum class Extension : std::uint8_t {
  DOTPROD,  ///< NEON's sums of four 8-bit products.
  I8MM,     ///< NEON's 8-bit matrix products.
  FP16,     ///< NEON's float16 arithmetic.
  BF16,     ///< Sums of bfloat16 products, on NEON or AVX-512.
  VNNI,     ///< Sums of four 8-bit products, on AVX2 or AVX-512.
};

}  // namespace weft::cpu
#pragma GCC visibility pop
