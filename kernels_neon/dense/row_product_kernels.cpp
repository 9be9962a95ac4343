// Reading the weights is all that takes time here. The sums stay in the first-level cache while
// several rows of weights stream past them at once.
#include "kernels_neon/dense/row_product_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/register_block.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// On a Zen 4, 8 streams of a page each reach the rate of a plain read; fewer or shorter do not.
constexpr int kStreams = 8;

// The steps along the depth that count, in order.
class Steps {
 public:
  explicit Steps(const RowProduct& product) : product_(product) {}

  // Fills `batch` as far as there are steps left, and says how far that is.
  WEFT_INLINE int take(std::int64_t (&batch)[kStreams]) {
    int taken = 0;
    for (; taken < kStreams && next_ < product_.depth; ++next_) {
      batch[taken] = next_;
      taken += !product_.skips_zeros || product_.row[next_] != 0 ? 1 : 0;
    }
    return taken;
  }

 private:
  const RowProduct& product_;
  std::int64_t next_ = 0;
};

// Rows are too short for the processor's own prefetcher, so those of `upcoming` are asked for.
template <int Streams>
WEFT_INLINE void accumulate(const RowProduct& product, const std::int64_t* steps,
                            const std::int64_t* upcoming, float* sums) {
  const float* weights[Streams];
  const float* ahead[Streams];
  Floats factors[Streams];
  unrolled<Streams>([&](int i) WEFT_INLINE_LAMBDA {
    weights[i] = product.weights + steps[i] * product.weight_stride;
    ahead[i] = product.weights + upcoming[i] * product.weight_stride;
    factors[i] = floats(product.row[steps[i]]);
  });
  for_each_vector(product.columns, [&](std::int64_t column, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    auto sum = load<Floats>(sums + column);
    unrolled<Streams>([&](int i) WEFT_INLINE_LAMBDA {
      if (column * sizeof(float) % kCacheLine == 0) prefetch_for_later(ahead[i] + column);
      sum = fma(load_first<Floats>(weights[i] + column, lanes), factors[i], sum);
    });
    store(sums + column, sum);
  });
}

void multiply(const RowProduct& product) {
  alignas(Floats) float sums[RowProduct::kMostColumns];
  __builtin_memset(sums, 0, round_up(product.columns, kFloatLanes) * sizeof(float));
  Steps steps(product);
  std::int64_t batches[2][kStreams] = {};
  int current = 0;
  int count = steps.take(batches[current]);
  for (; count == kStreams; current ^= 1) {
    count = steps.take(batches[current ^ 1]);
    accumulate<kStreams>(product, batches[current], batches[current ^ 1], sums);
  }
  for (int i = 0; i < count; ++i) {
    accumulate<1>(product, batches[current] + i, batches[current] + i, sums);
  }
  finish_row(sums, product.to.bias, product.to, 0, product.columns);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::RowProductKernels
weft::cpu::kernels_for<weft::cpu::RowProductKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::multiply};
}
