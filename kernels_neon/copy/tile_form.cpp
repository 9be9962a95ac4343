#include <algorithm>

#include "kernels_neon/copy/forms.hpp"

namespace weft::cpu {
namespace {

// Long records go in strips one cache line wide, which touch few streams and use each line fully.
// Measured on Zen 4.
constexpr std::int64_t kLongRecordBytes = 256;
constexpr std::int64_t kStripBytes = 64;
constexpr std::int64_t kSquareRowBytes = 4096;

// `move` with a row that is dense on the side of the planes, and within each step of it the loops
// that are dense on the side of the records.
std::optional<Form> as_planes(const Move& move, Side planes, Side records) {
  Form form{move};
  const std::optional<std::size_t> row = move.find_loop(planes, move.unit);
  if (!row) return {};
  form.move.bring_forward(*row, 0);
  while (true) {
    const std::optional<std::size_t> next = form.move.find_loop(records, form.step_bytes());
    if (!next || *next == 0) return form;
    const std::int64_t whole = form.step_bytes() * form.move.loops[*next].extent;
    if (whole >= kLongRecordBytes || whole > Pattern::kMaxPlanes * move.unit) {
      if (2 * form.step_bytes() > kStripBytes) return form;
      form.cut(*next, kStripBytes / form.step_bytes());
    }
    form.within.push_back(form.move.take_loop(*next));
  }
}

const Tile* best_tile(const Form& form, Side records, const UnitKernels& kernels) {
  const Loop& row = form.move.loops[0];
  const std::int64_t planes = form.step_bytes() / form.move.unit;
  return std::ranges::find_if(kernels.tiles, [&](const Tile& tile) {
    if (tile.lanes == 0 || row.extent < tile.lanes) return false;
    return tile.packed ? planes == tile.planes && row.*records == form.step_bytes()
                       : planes >= tile.planes;
  });
}

Form with_tile(Form form, const Tile& tile, Side planes) {
  const std::vector<std::int64_t> offsets = offsets_of(form.within, planes);
  const auto pattern = std::make_shared<Pattern>();
  pattern->count = static_cast<int>(offsets.size());
  std::ranges::copy(offsets, pattern->offsets);
  form.pattern = pattern;
  const bool from_planes = planes == &Loop::from;
  form.kernel = from_planes ? tile.interleave : tile.deinterleave;
  if (tile.packed) {
    form.name = from_planes ? "interleaves" : "de-interleaves";
    form.takes_border = tile.planes <= Tile::kMostBorderedPlanes;
    form.limit_row();
  } else {
    form.name = "transposes";
    const Loop row = form.move.loops[0];
    // Hardware prefetchers follow neither strips nor short rows.
    pattern->fetches_records =
        !form.fits_caches() && std::abs(from_planes ? row.to : row.from) >= kLongRecordBytes;
    pattern->fetches_planes = row.extent * form.move.unit < kSquareRowBytes;
    form.limit_row(kSquareRowBytes * pattern->count);
  }
  return form;
}

}  // namespace

std::optional<Form> tile_form(const Move& move, const UnitKernels& kernels) {
  std::optional<Form> best;
  // An earlier tile wins, and then a longer row.
  std::pair<const Tile*, std::int64_t> best_rank{std::end(kernels.tiles), -INT64_MAX};
  for (const Side planes : {&Loop::from, &Loop::to}) {
    const Side records = planes == &Loop::from ? &Loop::to : &Loop::from;
    std::optional<Form> form = as_planes(move, planes, records);
    if (!form) continue;
    const std::pair rank{best_tile(*form, records, kernels), -form->move.loops[0].extent};
    if (rank >= best_rank) continue;
    best = with_tile(*std::move(form), *rank.first, planes);
    best_rank = rank;
  }
  return best;
}

}  // namespace weft::cpu
