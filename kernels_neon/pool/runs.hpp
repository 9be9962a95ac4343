// Along one axis, the windows fall into a few runs that the edges clip alike.
#pragma once

#include <vector>

#include "compute/arithmetic.hpp"
#include "compute/window.hpp"

namespace weft::cpu {

struct Run {
  Range outputs;
  std::int64_t source;  // The input position of the first output's first unclipped tap.
  std::int64_t stride;
  std::int64_t taps;  // Those inside the input.
  std::int64_t dilation;
  std::int64_t counted;  // By a mean.

  float scale() const { return counted > 0 ? 1 / static_cast<float>(counted) : 0; }
  // The part within `band`, with outputs counted from the start of the band; it may be empty.
  Run within(Range band) const;
};

std::vector<Run> runs_along(const Window& window, int axis, bool count_padding);

// A window of one element, at each of `count` positions.
inline Run unit_run(std::int64_t count) { return {{0, count}, 0, 1, 1, 1, 1}; }

}  // namespace weft::cpu
