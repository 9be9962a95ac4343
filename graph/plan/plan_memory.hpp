#pragma once

#include "graph/plan/schedule.hpp"

namespace weft {

// The sizes of a plan's arenas.
struct ArenaSizes {
  std::size_t host = 0;
  std::vector<std::size_t> device_chunks;
};

// Gives each arena block an offset, such that blocks that live at the same time do not overlap. The
// device's arena is cut into chunks of at most `max_allocation` bytes. Several `threads` get some
// more host memory, in which each keeps to its own cache lines.
ArenaSizes plan_memory(Schedule& schedule, std::size_t max_allocation, int threads);

}  // namespace weft
