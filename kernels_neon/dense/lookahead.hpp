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
    for (int i = 0; i < 2; ++i) spread(i, stretches[i], runs * requests(i, vectors));
  }

  // For tiles with few loads to spare, which call `advance_sparingly`. That asks for no more than
  // it must: at each call the first stretch advances by `most_bytes` at most.
  WEFT_INLINE static Lookahead sparing(const Stretch (&stretches)[2], std::int64_t runs,
                                       std::int64_t most_bytes) {
    Lookahead ahead;
    ahead.spread(0, stretches[0], runs, most_bytes);
    ahead.spread(1, stretches[1], runs);
    return ahead;
  }

  template <int Vectors, int Stretches = 2>
  WEFT_INLINE void advance() {
    unrolled<Stretches>([&](auto i) WEFT_INLINE_LAMBDA {
      unrolled<requests(i, Vectors)>([&](int) WEFT_INLINE_LAMBDA { request(i); });
    });
  }

  WEFT_INLINE void advance_sparingly() {
    request(0);
    request(1);
    for (std::int64_t back = step_[0] - kCacheLine; __builtin_expect(back > 0, false);
         back -= kCacheLine)
      prefetch_for_later(next_[0] - back);
  }

 private:
  Lookahead() = default;

  // Per run. Three tiles can fetch a whole panel through the first stretch.
  static constexpr int requests(int stretch, int vectors) {
    const int step_bytes = vectors * kVectorBytes;
    return static_cast<int>(
        ceil_div(stretch == 0 ? step_bytes * 4 / 3 : step_bytes / 2, kCacheLine));
  }

  WEFT_INLINE void spread(int i, Stretch stretch, std::int64_t requests,
                          std::int64_t most_bytes = kCacheLine) {
    next_[i] = static_cast<const char*>(stretch.first);
    step_[i] =
        smaller(stretch.floats * std::int64_t{sizeof(float)} / (requests + 1) + 1, most_bytes);
  }

  WEFT_INLINE void request(int i) {
    prefetch_for_later(next_[i]);
    next_[i] = pinned(next_[i] + step_[i]);
  }

  const char* next_[2];
  std::int64_t step_[2];
};

}  // namespace weft::cpu::WEFT_ISA
