#include "kernels_neon/reduce/bounds_kernels.hpp"

#include "kernels_neon/reduce/orders.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/prefetch.hpp"

namespace weft::cpu::WEFT_ISA::reduction {
namespace {

constexpr int kChains = 4;

// One of the bounds so far.
template <bool Least>
class Bound {
 public:
  WEFT_INLINE explicit Bound(float start) {
    for (Floats& chain : chains_) chain = floats(start);
  }

  WEFT_INLINE void take(int chain, Floats terms) {
    chains_[chain] = FloatOrder<Least>::combine(chains_[chain], terms);
  }

  WEFT_INLINE float total() {
#pragma GCC unroll 4
    for (int chain = 1; chain < kChains; ++chain) take(0, chains_[chain]);
    return fold_lanes(chains_[0], FloatOrder<Least>::combine);
  }

 private:
  Floats chains_[kChains];
};

[[gnu::flatten]] void widen(Bounds& bounds, const float* from, std::int64_t count, bool fetches) {
  constexpr int kTurn = kChains * kFloatLanes;
  Bound<true> least(bounds.least);
  Bound<false> greatest(bounds.greatest);
  const auto take = [&](int chain, Floats terms) {
    least.take(chain, terms);
    greatest.take(chain, terms);
  };
  for (; count >= kTurn; count -= kTurn, from += kTurn) {
    prefetch_run<kTurn>(fetches, from);
#pragma GCC unroll 4
    for (int i = 0; i < kChains; ++i) take(i, held(load<Floats>(from + i * kFloatLanes)));
  }
  for (; count > 0; --count) take(0, floats(*from++));
  bounds = {least.total(), greatest.total()};
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA::reduction

template <>
weft::cpu::BoundsKernels
weft::cpu::kernels_for<weft::cpu::BoundsKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::reduction::widen};
}
