#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/gemm_kernels.hpp"
#include "kernels_neon/dense/tight_loops.hpp"

namespace weft::cpu::WEFT_ISA {

// Brings two stretches of memory into the second-level cache, a little at every run of steps.
class Lookahead {
 public:
  // Spreads each stretch evenly over `runs` calls of `advance<vectors>`.
  WEFT_INLINE Lookahead(const Stretch (&stretches)[2], std::int64_t runs, int vectors) {
    for (int i = 0; i < 2; ++i) {
      const std::int64_t bytes = stretches[i].floats * std::int64_t{sizeof(float)};
      next_[i] = reinterpret_cast<const char*>(stretches[i].first);
      step_[i] = smaller(bytes / (runs * requests(i, vectors) + 1) + 1, kCacheLine);
    }
  }

  template <int Vectors, int Stretches = 2>
  WEFT_INLINE void advance() {
    unrolled<Stretches>([&](auto i) WEFT_INLINE_LAMBDA {
      unrolled<requests(i, Vectors)>([&](int) WEFT_INLINE_LAMBDA {
        prefetch_for_later(next_[i]);
        next_[i] = pinned(next_[i] + step_[i]);
      });
    });
  }

 private:
  // Per run. Three tiles can fetch a whole panel through the first stretch.
  static constexpr int requests(int stretch, int vectors) {
    const int step_bytes = vectors * kVectorBytes;
    return static_cast<int>(
        ceil_div(stretch == 0 ? step_bytes * 4 / 3 : step_bytes / 2, kCacheLine));
  }

  const char* next_[2];
  std::int64_t step_[2];
};

}  // namespace weft::cpu::WEFT_ISA
