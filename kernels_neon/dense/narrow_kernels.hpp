// Matrix products whose words hold several elements; see gemm_kernels.hpp.
#pragma once

#include "kernels_neon/dense/gemm_kernels.hpp"

namespace weft::cpu {

// Some pixels of the input, on their way to becoming rows.
template <class T>
struct Conversion {
  const T* from;
  std::int64_t pixels;
  std::int64_t pixel_stride;
  std::int64_t channels;
  std::int64_t channel_stride;
  void* to;
  std::int64_t entry;  // Elements from pixel to pixel there. Zeros follow the channels.
  Centring centring;   // Of codes. Rows of bytes are only flipped.
};

// The instruction that multiplies, and how it wants its operands.
struct DotStep {
  const char* name;
  std::int64_t element_bytes;
  std::int64_t elements;  // Of a row, at once. In a panel, those of one column are adjacent.
  bool has_unsigned_rows = false;
  bool splits_words = false;  // A vector of a panel has all its first elements, then the second.
};

template <class T>
struct NarrowKernels {
  DotStep dot;
  GemmKernelsOf<T> gemm;
  void (*convert)(const Conversion<T>& conversion);
};

}  // namespace weft::cpu
