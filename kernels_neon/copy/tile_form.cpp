#include <algorithm>

#include "compute/arithmetic.hpp"
#include "kernels_neon/copy/forms.hpp"

namespace weft::cpu {
namespace {

// Measured on Zen 4. Long records go in strips one cache line wide, which touch few planes and use
// each line fully. Beyond the caches, rows that are too large for the prefetchers fetch the next.
constexpr std::int64_t kLongRecordBytes = 256;
constexpr std::int64_t kLeastFetchedBytes = 8 << 10;
// Of each plane, in a row of squares.
constexpr std::int64_t kSquareRowBytes = 4096;
constexpr std::int64_t kFetchedRowBytes = 1024;

// Measured on Zen 3. Strips write planes faster beyond the second-level cache. Large moves also
// fetch the planes, and then read them faster too.
constexpr std::int64_t kLeastStripBytes = 256 << 10;
constexpr std::int64_t kLargeStripBytes = 4 << 20;
constexpr std::int64_t kStripRowBytes = 8 << 10;
// A strip of this many planes that lie a multiple of a page apart is faster than a buffer.
constexpr int kMostCrowd = 4;
constexpr int kMostFetchedCrowd = 16;

// `move` with a row that is dense on the side of the planes, and within each step of it the loops
// that are dense on the side of the records.
std::optional<Form> as_planes(const Move& move, Side planes, Side records) {
  Form form{move};
  const std::optional<std::size_t> row = move.find_loop(planes, move.unit);
  if (!row) return {};
  form.move.bring_forward(*row, 0);
  while (true) {
    const std::optional<std::size_t> next = form.move.find_loop(records, form.step_bytes());
    const std::int64_t room = Pattern::kMaxPlanes * move.unit / form.step_bytes();
    if (!next || *next == 0 || room < 2) return form;
    if (form.move.loops[*next].extent > room && 2 * form.step_bytes() > kCacheLine) return form;
    form.cut(*next, room);
    form.within.push_back(form.move.take_loop(*next));
  }
}

// What each vector of a tile costs: a load, a store, and the shuffles that those do not hide.
double accesses_per_vector(const Tile& tile, std::int64_t unit) {
  if (!tile.packed) return tile.lanes * unit > 32 ? 2 : 2.5;
  return 2 + (tile.planes % 3 == 0 ? 0.5 : 0) + (unit == 1 && tile.planes > 2 ? 1 : 0);
}

// Nothing if the tile does not suit the form.
std::optional<double> cost_of(const Form& form, Side records, const Tile& tile) {
  const Loop& row = form.move.loops[0];
  const std::int64_t planes = form.step_bytes() / form.move.unit;
  if (tile.lanes == 0 || row.extent < tile.lanes || planes < tile.planes) return {};
  if (tile.packed && (planes != tile.planes || row.*records != form.step_bytes())) return {};
  const std::int64_t turns = ceil_div(row.extent, tile.lanes) * ceil_div(planes, tile.planes);
  return cost_per_byte(row.extent * form.step_bytes(), turns,
                       accesses_per_vector(tile, form.move.unit) * tile.planes,
                       tile.lanes * form.move.unit);
}

// Whether squares like `tile` do better in strips.
bool suits_strips(const Form& form, const Tile& tile, const Tile& strips, Side records) {
  const Loop& row = form.move.loops[0];
  const std::int64_t least = records == &Loop::from ? kLeastStripBytes : kLargeStripBytes;
  return !tile.packed && tile.lanes == strips.lanes && row.*records == form.step_bytes() &&
         row.extent * form.step_bytes() >= kStripRowBytes && form.bytes() >= least;
}

void use_strips(Form& form, Pattern& pattern, const Tile& strips, bool from_planes) {
  form.kernel = from_planes ? strips.interleave : strips.deinterleave;
  pattern.fetches = form.bytes() >= kLargeStripBytes;
  const int at_once = from_planes ? strips.planes : strips.planes / 2;
  form.bears_crowding = at_once <= (pattern.fetches ? kMostFetchedCrowd : kMostCrowd);
  form.limit_row(pattern.fetches ? 2 * kStripRowBytes : kStripRowBytes);
}

Form with_tile(Form form, const Tile& tile, const Tile& strips, Side planes, Side records) {
  const std::vector<std::int64_t> offsets = offsets_of(form.within, planes);
  const auto pattern = std::make_shared<Pattern>();
  pattern->count = static_cast<int>(offsets.size());
  std::ranges::copy(offsets, pattern->offsets);
  form.pattern = pattern;
  const bool from_planes = planes == &Loop::from;
  form.kernel = from_planes ? tile.interleave : tile.deinterleave;
  if (tile.packed) {
    form.name = from_planes ? "interleaves" : "de-interleaves";
    form.takes_border = tile.planes <= Tile::kMostBorderedPlanes && !tile.takes_ends;
    form.tile_steps = tile.lanes;
    if (tile.takes_ends) {
      form.ends =
          from_planes ? End::of_records(tile.planes) : End::of_planes(tile.planes, form.move.unit);
    }
    form.limit_row();
  } else {
    form.name = "transposes";
    form.square_bytes = tile.lanes * form.move.unit;
    if (suits_strips(form, tile, strips, records)) {
      use_strips(form, *pattern, strips, from_planes);
      return form;
    }
    const Loop row = form.move.loops[0];
    for (int i = 0; i < tile.lanes; ++i) pattern->records[i] = i * row.*records;
    pattern->strip =
        form.step_bytes() < kLongRecordBytes ? pattern->count : kCacheLine / form.move.unit;
    pattern->fetches = !form.fits_caches() && row.extent * form.step_bytes() >= kLeastFetchedBytes;
    form.limit_row((pattern->fetches ? kFetchedRowBytes : kSquareRowBytes) * pattern->count);
  }
  return form;
}

}  // namespace

std::optional<Form> tile_form(const Move& move, const UnitKernels& kernels) {
  std::optional<Form> best;
  for (const Side planes : {&Loop::from, &Loop::to}) {
    const Side records = planes == &Loop::from ? &Loop::to : &Loop::from;
    std::optional<Form> form = as_planes(move, planes, records);
    if (!form) continue;
    for (const Tile& tile : kernels.tiles) {
      const std::optional<double> cost = cost_of(*form, records, tile);
      if (!cost || (best && *cost >= best->cost)) continue;
      best = with_tile(*form, tile, kernels.strips, planes, records);
      best->cost = *cost;
    }
  }
  return best;
}

}  // namespace weft::cpu
