#pragma once

#include "kernels_neon/dense/core_traits.hpp"

namespace weft::cpu {

// Whether a pass over `bytes` in all should prefetch although they fit the last cache. A Zen 5 then
// reads and writes up to a fifth faster, but loses as much once that cache is nearly full.
inline bool fetches_from_last_cache(std::size_t bytes, const Device& device) {
  return device.isa == Isa::AVX512 && is_zen5_or_later(device) && bytes > device.l2_bytes * 7 / 4 &&
         bytes <= device.l3_bytes / 16 * 9;
}

// The same for a pass over all of these tensors.
inline bool fetches_from_last_cache(const Signature& signature, const Device& device) {
  std::size_t bytes = 0;
  for (const TensorInfo& input : signature.inputs) bytes += input.bytes();
  for (const TensorInfo& output : signature.outputs) bytes += output.bytes();
  return fetches_from_last_cache(bytes, device);
}

}  // namespace weft::cpu
