#include "kernels_neon/dense/passes.hpp"

#include <algorithm>

#include "compute/host_memory.hpp"

namespace weft::cpu {
namespace {

std::int64_t even_depth(const std::vector<Segment>& segments, std::int64_t limit) {
  std::int64_t depth = 0;
  for (const Segment& segment : segments) depth += segment.length;
  const std::int64_t passes = std::max<std::int64_t>(ceil_div(depth, limit), 1);
  return round_up(ceil_div(depth, passes), HostMemory::kAlignment / sizeof(float));
}

}  // namespace

std::vector<Pass> passes_of(const std::vector<Segment>& segments, std::int64_t limit) {
  const std::int64_t depth = even_depth(segments, limit);
  std::vector<Pass> passes(1);
  for (Segment rest : segments) {
    while (rest.length > 0) {
      if (passes.back().depth == depth) passes.push_back({passes.back().first_step + depth});
      Pass& pass = passes.back();
      if (pass.segments.empty() ||
          pass.segments.back().offset + pass.segments.back().length != rest.offset) {
        pass.segments.push_back({rest.offset, 0});
      }
      const std::int64_t length = std::min(rest.length, depth - pass.depth);
      pass.segments.back().length += length;
      pass.depth += length;
      rest = {rest.offset + length, rest.length - length};
    }
  }
  return passes;
}

Range passes_over(const std::vector<Pass>& passes, Range steps) {
  Range found{0, std::ssize(passes)};
  while (found.size() > 1 && passes[found.begin + 1].first_step <= steps.begin) ++found.begin;
  while (found.size() > 1 && passes[found.end - 1].first_step >= steps.end) --found.end;
  return found;
}

}  // namespace weft::cpu
