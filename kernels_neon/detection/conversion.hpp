// `ConversionKernels`, for the other kernels of the same instruction set.
#pragma once

#include "kernels_neon/detection/kernels.hpp"

namespace weft::cpu::WEFT_ISA {

void widen_reals(const detection::Storage& storage, const void* from, std::int64_t offset,
                 std::int64_t count, float* to);
void narrow_reals(const detection::Storage& storage, const float* from, std::int64_t count,
                  void* to, std::int64_t offset);

// The reals, where they lie if they are float32, and otherwise widened into `buffer`.
[[gnu::always_inline]] inline const float* reals_at(const detection::Storage& storage,
                                                    const void* from, std::int64_t offset,
                                                    std::int64_t count, float* buffer) {
  if (storage.type == DataType::F32) return static_cast<const float*>(from) + offset;
  widen_reals(storage, from, offset, count, buffer);
  return buffer;
}

}  // namespace weft::cpu::WEFT_ISA
