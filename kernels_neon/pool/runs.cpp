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
  const std::int64_t dilation = window.dilation[axis];
  std::vector<Run> runs;
  for (std::int64_t at = 0; at < window.output[axis]; ++at) {
    const std::int64_t start = window.source(axis, at, 0);
    const auto taps_below = [&](std::int64_t limit) {
      return limit > start ? std::min(window.size[axis], ceil_div(limit - start, dilation)) : 0;
    };
    const std::int64_t taps = taps_below(window.input[axis]) - taps_below(0);
    const std::int64_t counted =
        count_padding ? taps_below(window.input[axis] + window.after[axis]) : taps;
    const Run next{{at, at + 1},
                   taps > 0 ? window.source(axis, at, taps_below(0)) : 0,
                   taps > 0 ? window.stride[axis] : 0,
                   taps,
                   dilation,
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
