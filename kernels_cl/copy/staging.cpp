#include "kernels_cl/copy/staging.hpp"

#include <algorithm>

namespace weft::opencl {
namespace {

// The bytes of one side, ascending. Runs within `gap` bytes of each other are joined.
template <class Offsets>
std::vector<Range> runs_of(const TileShape& shape, Offsets Span::* side, std::int64_t unit,
                           std::int64_t gap) {
  std::vector<Range> runs{{0, unit}};
  for (const Span& span : shape) {
    std::vector<Range> repeated;
    for (const std::optional<std::int64_t> offset : span.*side) {
      if (!offset) continue;
      for (const Range run : runs) repeated.push_back({run.begin + *offset, run.end + *offset});
    }
    std::ranges::sort(repeated, {}, &Range::begin);
    runs.clear();
    for (const Range run : repeated) {
      if (runs.empty() || run.begin > runs.back().end + gap) runs.push_back(run);
      runs.back().end = std::max(runs.back().end, run.end);
    }
  }
  return runs;
}

bool is_near(const StagedSide::Run& run) {
  constexpr std::int64_t kReach = INT32_MAX - UINT16_MAX;
  return run.offsets.begin > -kReach && run.offsets.end < kReach;
}

std::int64_t traffic_of(const StagedSide& side, std::int64_t bytes_per_run) {
  std::int64_t sum = 0;
  for (const StagedSide::Run& run : side.runs()) sum += run.offsets.size() + bytes_per_run;
  return sum;
}

}  // namespace

StagedSide::StagedSide(const std::vector<Range>& offsets, std::int64_t alignment,
                       std::int64_t skew) {
  for (const Range run : offsets) {
    runs_.push_back({run, places_ + (run.begin & (alignment - 1))});
    places_ = round_up(runs_.back().place + run.size() + skew, alignment);
  }
}

std::int64_t StagedSide::place_of(std::int64_t offset) const {
  const Run& run =
      *std::ranges::upper_bound(runs_, offset, {}, [](const Run& one) { return one.offsets.end; });
  return run.place + offset - run.offsets.begin;
}

// The output's words move to other work-items as a whole, so only the skew within one needs room.
Staging::Staging(const TileShape& shape, std::int64_t unit)
    : unit(unit),
      source(runs_of(shape, &Span::from, unit, kSectorBytes), kChunkBytes, kChunkBytes - unit),
      output(runs_of(shape, &Span::to, unit, 0), kSectorBytes, word_bytes(unit) - unit) {}

std::int64_t Staging::items() const {
  if (!std::ranges::all_of(source.runs(), is_near) || !std::ranges::all_of(output.runs(), is_near))
    return INT32_MAX;
  const std::int64_t odd_units = 2 * (word_bytes(unit) / unit - 1) * std::ssize(output.runs());
  const std::int64_t places = std::max(source.places(), output.places() + kSectorBytes);
  return std::max(ceil_div(places, kItemBytes), odd_units);
}

// What a run's ends cost is fitted on an H100.
std::int64_t Staging::traffic() const { return traffic_of(source, 128) + traffic_of(output, 256); }

}  // namespace weft::opencl
