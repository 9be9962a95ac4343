// The two innermost loops of a walk.
#pragma once

#include <cstdlib>

#include "compute/indexing/walk.hpp"

namespace weft::cpu {

// Consecutive steps of consecutive lanes, each along the innermost loop of its nest.
struct WalkBlock {
  static constexpr std::int64_t kMaxLanes = 1024;

  std::byte* data;
  const std::byte* indices;
  std::byte* list;
  std::int64_t steps;
  std::int64_t lanes;
};

struct WalkJob {
  indexing::Walk walk;
  void (*kernel)(const WalkJob& job, const WalkBlock& block);
  Update update = Update::REPLACE;
  bool exclusive = false;
};

// Whether neighbouring lanes are further apart in the list than neighbouring steps.
inline bool lanes_lie_apart(const indexing::Walk& walk) {
  return walk.steps.depth > 0 &&
         std::abs(walk.lanes.loops[0].stride.list) > std::abs(walk.steps.loops[0].stride.list);
}

WalkJob gather_job(const indexing::Walk& walk);
WalkJob scatter_job(const indexing::Walk& walk, DataType type, Update update);
// Its blocks must hold all steps of their lanes.
WalkJob sum_job(const indexing::Walk& walk, DataType type, bool exclusive);

}  // namespace weft::cpu
