// The stages of resampling on the CPU. They meet in tiles of float32 that stay in cache; a row of a
// tile is padded, so that a whole vector can be read or written at any lane.
#pragma once

#include <weft/data_type.hpp>

#include "compute/sampling/taps.hpp"

namespace weft::cpu::resample {

using sampling::Cell;
using sampling::Tap;

// `fold_across` takes this many rows together, so that they share their indices and weights.
inline constexpr int kRowsAtOnce = 4;

// One stretch of a source row, and the neighbouring lanes of the tile that are folded from it.
struct Fetch {
  std::int64_t start;  // Of the stretch, in elements.
  std::int64_t lane;   // The first lane. Lanes past those that it serves receive anything.
  std::int32_t terms;  // At least one.
  bool resumes;  // Continues folds that earlier fetches left in the tile, and keeps other lanes.
};

// How any row of a box is folded along x.
struct Columns {
  Fetch* fetches;
  std::int64_t fetch_count;
  // For each term of each fetch, a vector of indices into the stretch and then one of float
  // weights. A lane that sits the term out has -1 and minus zero.
  std::int32_t* terms;
  std::int64_t stretch_bytes;
};

// Source rows, folded along x into consecutive rows of a tile.
struct AcrossJob {
  const void* source;
  const std::int64_t* rows;  // In elements. `kRowsAtOnce` more follow, to be prefetched.
  std::int64_t row_count;    // A multiple of `kRowsAtOnce`.
  Columns columns;
  float zero_point;
  float* tile;
  std::int64_t pitch;
};

// Output rows of floats, folded along both axes with cells as the lanes. No fetch resumes or has
// more than two terms, and stretches are the longest.
struct FetchesJob {
  const float* source;
  std::int64_t row_stride;
  const Tap* row_taps;  // Two for each row, of which the second is the next row of the source.
  std::int64_t row_count;
  Columns columns;
  float* to;
  std::int64_t lanes;  // Exactly these are written in each row.
  std::int64_t row_pitch;
};

// Cells of output rows, folded along both axes with adjacent channels as the lanes.
struct ChannelsJob {
  const void* source;
  std::int64_t row_stride;
  std::int64_t pixel_stride;
  std::int64_t channels;
  float zero_point;
  const Tap* row_taps;
  std::int64_t row_tap_count;
  // More than one only for `fold_channel_lines`, where their taps follow each other and differ only
  // in weight, and for `slide_channels`, where they are as in `FetchesJob`.
  std::int64_t row_count;
  const Cell* cells;
  std::int64_t cell_count;
  const Tap* taps;
  float* to;  // Exactly `channels` are written for each cell.
  std::int64_t pitch;
  std::int64_t row_pitch;
  bool streams = false;  // As in `DownJob`.
};

// The members of `sampling::Level`, as one value each or as padded arrays with one for each lane.
struct Levels {
  const float* mean = nullptr;  // Null leaves covered values as they are.
  const float* gain = nullptr;
  const float* fill = nullptr;
  bool per_lane = false;
};

// Rows of a tile, folded along y, finished and stored.
struct DownJob {
  const float* tile;
  std::int64_t pitch;
  const Cell* cells;  // One per output row. Their taps name rows of the tile.
  std::int64_t cell_count;
  const Tap* taps;
  std::int64_t lanes;
  const float* coverage;  // Of each lane; null if all are whole.
  Levels levels;
  float zero_point;
  void* to;
  std::int64_t to_pitch;  // In elements.
  bool streams = false;   // Floats may go around the caches; rows are multiples of 16 bytes.
};

// Three tiles of luma and chroma, turned into colours.
struct ColorJob {
  sampling::ColorMatrix matrix;
  float* tiles[3];
  std::int64_t count;  // Whole vectors.
  float* interleaved;  // Receives whole pixels; if null, the colours replace the tiles.
};

// The stages for one pair of types and one fold.
struct Stages {
  void (*fold_across)(const AcrossJob&);
  void (*fold_channels)(const ChannelsJob&);
  void (*fold_down)(const DownJob&);
};

struct Kernels {
  int lanes;
  int max_stretch_bytes;
  Stages (*stages)(DataType source, DataType output, sampling::Fold fold);
  // `fold_channels` for sums of floats, where a row has one or two taps.
  void (*fold_channel_lines)(const ChannelsJob&);
  // Bilinear sums of floats, which need no tile.
  void (*slide_channels)(const ChannelsJob&);
  void (*slide_fetches)(const FetchesJob&);  // Null for vectors too narrow to hide its branches.
  void (*copy_streaming)(std::byte* to, const std::byte* from, std::size_t bytes);
  void (*finish_streaming)();
  void (*convert_color)(const ColorJob&);
};

}  // namespace weft::cpu::resample
