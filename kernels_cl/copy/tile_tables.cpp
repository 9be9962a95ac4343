#include "kernels_cl/copy/tile_tables.hpp"

#include <algorithm>
#include <span>

#include "kernels_cl/copy/staging.hpp"

namespace weft::opencl {
namespace {

using Word = TileTables::Word;

template <class T>
std::span<T> grow(std::vector<T>& table, std::int64_t count) {
  table.resize(table.size() + count);
  return std::span(table).last(count);
}

void list_chunks(const Staging& staging, std::span<TileTables::Chunk> chunks) {
  for (const auto& [offsets, place] : staging.source.runs()) {
    for (std::int64_t skew = 0; skew < kChunkBytes; skew += staging.unit) {
      const std::int64_t end = ceil_div(place + skew + offsets.size(), kChunkBytes);
      for (std::int64_t i = (place + skew) / kChunkBytes; i < end; ++i) {
        chunks[i].offset = offsets.begin - place + i * kChunkBytes;
        chunks[i].skews |= 1U << skew;
      }
    }
  }
}

// Sets the pick of each output unit within `spans`, by its place. Fills keep that of zero.
void find_picks(const Staging& staging, std::span<const Span> spans, Corner at,
                std::span<std::uint16_t> picks) {
  if (spans.empty()) {
    picks[staging.output.place_of(at.to) / staging.unit] =
        kChunkBytes + staging.source.place_of(at.from);
    return;
  }
  const auto& [from, to] = spans.back();
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (const std::optional<std::int64_t> source = from[i])
      find_picks(staging, spans.first(spans.size() - 1), {at.from + *source, at.to + to[i]}, picks);
  }
}

void list_words(const Staging& staging, std::span<const std::uint16_t> picks, std::int64_t skew,
                std::span<Word> odd_units, std::span<Word> words) {
  const std::int64_t unit = staging.unit;
  const std::int64_t word = word_bytes(unit);
  auto odd_unit = odd_units.begin();
  for (const auto& [offsets, place] : staging.output.runs()) {
    const std::int64_t end = place + offsets.size();
    for (std::int64_t at = place; at < end;) {
      const bool whole = (at + skew) % word == 0 && at + word <= end;
      Word& entry = whole ? words[(at + skew) / word] : *odd_unit++;
      const std::int64_t bytes = whole ? word : unit;
      std::copy_n(&picks[at / unit], bytes / unit, entry.picks.begin());
      entry.offset = offsets.begin + at - place;
      at += bytes;
    }
  }
}

}  // namespace

void TileTables::add(const TileShape& shape, std::int64_t unit, std::int64_t group) {
  const Staging staging(shape, unit);
  list_chunks(staging, grow(chunks, group * kItemBytes / kChunkBytes));
  std::vector<std::uint16_t> picks(staging.output.places() / unit);
  find_picks(staging, shape, {}, picks);
  const std::int64_t word = word_bytes(unit);
  for (std::int64_t skew = 0; skew < word; skew += unit) {
    const std::span<Word> table = grow(words, group + (kSectorBytes + group * kItemBytes) / word);
    list_words(staging, picks, skew, table.first(group), table.last(group * kItemBytes / word));
  }
}

}  // namespace weft::opencl
