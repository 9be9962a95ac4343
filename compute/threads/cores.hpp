// Which of the machine's cores this process may use, and how much.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace weft {

struct Core {
  int id;
  long capacity;  // The kernel's rating of its speed; 0 where it gives none.
};

// The cores in the calling thread's affinity mask.
std::vector<Core> allowed_cores();

// All but the little cores: the slowest kind, if it has under 3/4 of the fastest one's capacity.
std::vector<int> big_cores(std::span<const Core> cores);

// The whole cores' worth of time that the process's control group allows, if it sets a limit.
std::optional<int> cpu_quota();

}  // namespace weft
