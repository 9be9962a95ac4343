// How CPU functions share their work among a run's threads.
#pragma once

#include <algorithm>

#include <weft/function.hpp>

#include "compute/arithmetic.hpp"

namespace weft::cpu {

inline int thread_count(const Invocation& call) {
  return call.threads != nullptr ? call.threads->threads() : 1;
}

// Calls `body(index, thread)` for each index below `count`.
template <class Body>
void parallel_for(const Invocation& call, std::int64_t count, const Body& body) {
  if (count > 1 && call.threads != nullptr) return call.threads->parallel_for(count, body);
  for (std::int64_t index = 0; index < count; ++index) body(index, 0);
}

// Calls `body(range, thread)` on pieces of `count` indices. A piece has `grain` indices at least,
// so small jobs stay on the calling thread; a few pieces per thread even out unequal cores.
template <class Body>
void parallel_ranges(const Invocation& call, std::int64_t count, std::int64_t grain,
                     const Body& body) {
  constexpr std::int64_t kPiecesPerThread = 4;
  if (count == 0) return;
  const int threads = thread_count(call);
  if (threads == 1 || count < 2 * grain) return body(Range{0, count}, 0);
  const std::int64_t pieces =
      std::min(count / std::max<std::int64_t>(grain, 1), threads * kPiecesPerThread);
  parallel_for(call, pieces, [&](std::int64_t index, int thread) {
    body(piece_of(count, pieces, index), thread);
  });
}

}  // namespace weft::cpu
