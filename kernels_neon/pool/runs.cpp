#include "kernels_neon/pool/runs.hpp"

#include <algorithm>

namespace weft::cpu {

Run Run::within(Range band) const {
  const std::int64_t begin = std::max(outputs.begin, band.begin);
  const std::int64_t end = std::max(begin, std::min(outputs.end, band.end));
  Run part = *this;
  part.outputs = {begin - band.begin, end - band.begin};
  part.source += (begin - outputs.begin) * stride;
  return part;
}

std::vector<Run> runs_along(const Window& window, int axis, bool count_padding) {
  std::vector<Run> runs;
  for (std::int64_t at = 0; at < window.output[axis]; ++at) {
    const std::int64_t taps = window.taps_inside(axis, at);
    const std::int64_t counted =
        count_padding ? window.taps_below(axis, at, window.input[axis] + window.after[axis]) : taps;
    const Run next{{at, at + 1},
                   taps > 0 ? window.source(axis, at, window.taps_below(axis, at, 0)) : 0,
                   taps > 0 ? window.stride[axis] : 0,
                   taps,
                   window.dilation[axis],
                   counted};
    const auto continues = [&](const Run& run) {
      return next.taps == run.taps && next.counted == run.counted &&
             next.source == run.source + run.outputs.size() * run.stride;
    };
    if (!runs.empty() && continues(runs.back())) {
      ++runs.back().outputs.end;
    } else {
      runs.push_back(next);
    }
  }
  return runs;
}

}  // namespace weft::cpu
