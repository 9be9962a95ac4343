#include "kernels_neon/quantized/softmax_kernels.hpp"

#include "compute/quantized/softmax.hpp"
#include "kernels_neon/quantized/rounding.hpp"
#include "kernels_neon/simd/fold.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

static_assert(kSoftmaxBlock % kVectorBytes == 0);

// The last vector overlaps the one before it.
template <class T>
WEFT_INLINE T greatest_in(const T* row, std::int64_t length) {
  constexpr int kLanes = 16;
  using V = Vector<T, kLanes>;
  const auto greater = [](auto a, auto b) { return a > b ? a : b; };
  if (length < kLanes) {
    T greatest = row[0];
    for (std::int64_t i = 1; i < length; ++i) greatest = greater(greatest, row[i]);
    return greatest;
  }
  V lanes = load<V>(row + length - kLanes);
  for (std::int64_t i = 0; i < length - kLanes; i += kLanes)
    lanes = greater(lanes, load<V>(row + i));
  return fold_lanes(lanes, greater);
}

template <class T>
[[gnu::flatten]] void softmax_rows(const SoftmaxFormula& formula, const CodeRows job) {
  const CodeRounder rounder(formula.rounding);
  for (std::int64_t index = 0; index < job.rows; ++index) {
    const T* const row = static_cast<const T*>(job.from) + index * job.length;
    const T greatest = greatest_in(row, job.length);
    std::uint64_t sum = 0;
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < job.length; ++i) {
      const auto weight =
          static_cast<std::uint32_t>(formula.weights[std::int64_t{greatest} - row[i]]);
      job.scratch[i] = static_cast<std::int32_t>(weight);
      sum += weight;
    }
    const float factor = formula.factor_for(sum);
    for_each_vector<kVectorBytes>(job.length, [&](std::int64_t first, std::int64_t count) {
      const auto steps = [&](int quarter) {
        return convert<float>(load<Ints>(job.scratch + first + quarter * kFloatLanes)) * factor;
      };
      store_first(job.to + index * job.length + first, rounder(steps), count);
    });
  }
}

CodeSoftmaxKernels::Kernel softmax_of(DataType type) {
  return type == DataType::I8 ? softmax_rows<std::int8_t> : softmax_rows<std::uint8_t>;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::CodeSoftmaxKernels
weft::cpu::kernels_for<weft::cpu::CodeSoftmaxKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::softmax_of};
}
