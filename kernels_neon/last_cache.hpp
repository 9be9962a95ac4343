// How a pass over large tensors should treat the last cache.
#pragma once

#include <algorithm>

#include "kernels_neon/dense/core_traits.hpp"

namespace weft::cpu {

// Whether a pass over `bytes` in all should prefetch although they fit the last cache. A Zen 5 then
// reads and writes up to a fifth faster, but loses as much once that cache is nearly full.
inline bool fetches_from_last_cache(std::size_t bytes, const Device& device) {
  return device.isa == Isa::AVX512 && is_zen5_or_later(device) && bytes > device.l2_bytes * 7 / 4 &&
         bytes <= device.l3_bytes / 16 * 9;
}

// Whether a pass over `bytes` in all should store its `output_bytes` around the caches: they leave
// those before they are read, so fetching their lines only to overwrite them is a waste. A Zen 4
// gains from 3/8 of the last cache on; a Zen 5 is twice as fast through it for as long as they fit.
inline bool outgrows_last_cache(std::size_t output_bytes, std::size_t bytes, const Device& device) {
  const std::size_t share = std::min<std::size_t>(device.l3_bytes, 32 << 20);
  return output_bytes >= share / 8 * 3 && (!is_zen5_or_later(device) || bytes >= share / 4 * 5);
}

inline std::size_t bytes_of(const Signature& signature) {
  std::size_t bytes = 0;
  for (const TensorInfo& input : signature.inputs) bytes += input.bytes();
  for (const TensorInfo& output : signature.outputs) bytes += output.bytes();
  return bytes;
}

}  // namespace weft::cpu
