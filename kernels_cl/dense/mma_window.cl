// A window that slides over a convolution's result in local memory: a depthwise convolution or, with
// MAXIMUM, a max pool. The rows of a tile are a patch of the image, which holds all the pixels that
// the windows of some outputs cover.
//
// The window is TAPS squared and moves by STRIDE; a RUN of outputs shares its loads. Its arithmetic
// is in mma_window_floats.cl or mma_window_codes.cl.

#define QUADS (8 * TILE_PANELS)
#define SPAN ((RUN - 1) * STRIDE + TAPS)

// `Patches` of patch_window.hpp. The axes are across and down.
typedef struct {
  long means;  // Where that tensor starts in its buffer.
  struct {
    Divisor patches;
    uint input, output, before;
    uint size, step;  // The pixels in a patch, and the outputs that it gives.
  } axes[2];
  Divisor width, runs;  // Of a line of a patch.
  float low, high, share;
} Patches;

// Each panel of the columns has these lines of window_table.hpp, padded with zeros. Floats have no
// lines of factors.
enum { BIAS, FACTORS_OF_PATCH = CODES, WINDOW_BIAS, WINDOW_FACTORS = WINDOW_BIAS + CODES, FIRST_TAP };
#define TABLE_LINES (MAXIMUM ? WINDOW_BIAS : FIRST_TAP + (CODES ? (TAPS + 3) / 4 : TAPS) * TAPS)

typedef Packed Pixel[QUADS + WIDTH / 4];  // The gap spreads a warp's stores over the banks.
typedef Quad TablePanel[TABLE_LINES][8];
#define TABLE_CHUNKS (TILE_PANELS * TABLE_LINES * 8)  // Of a tile.

// Where a group's patch lies: its number among all, its image, its first pixel and its outputs.
typedef struct {
  uint number, image;
  uint corner[2], begin[2], end[2];
} Patch;

// A patch lies wholly within the image, so whatever a window misses of it is padding.
INLINE void go_to_patch(Patch* patch, Job* job, const Product* p, const Patches* w) {
  patch->number = patch->image = job->row / TILE_ROWS;
  UNROLLED(int i = 0; i < 2; ++i) {
    patch->begin[i] = take_digit(&patch->image, w->axes[i].patches) * w->axes[i].step;
    patch->end[i] = min(patch->begin[i] + w->axes[i].step, w->axes[i].output);
    patch->corner[i] = clamp((int)(patch->begin[i] * STRIDE - w->axes[i].before), 0,
                             (int)(w->axes[i].input - w->axes[i].size));
  }
  const uint line = patch->image * w->axes[1].input + patch->corner[1];
  job->row = line * w->axes[0].input + patch->corner[0];
  job->rows = w->axes[0].size * w->axes[1].size;
  job->patch_width = w->width;
  job->line_gap = w->axes[0].input - w->axes[0].size;
}

// Starts to copy the panels of the job's columns.
INLINE void fetch_table(__local TablePanel* to, const __global uint4* table, const Job* job) {
  UNROLLED(uint first = 0; first < TABLE_CHUNKS; first += ITEMS) {
    if (first + item() < TABLE_CHUNKS) {
      copy_async((__local uint4*)to + first + item(),
                 table + (job->column / 32 * TABLE_LINES * 8 + first + item()), true);
    }
  }
}

INLINE Quad table_entry(const __local TablePanel* table, int line, uint quad) {
  return table[quad / 8][line][quad % 8];
}

INLINE Quad window_factors(const __local TablePanel* table, uint quad) {
  return MAXIMUM ? 0 : table_entry(table, WINDOW_FACTORS, quad);
}

// The position in the image of the first output of a run.
INLINE uint2 start_of_run(const Patch* patch, const Patches* w, uint run) {
  const uint x = take_digit(&run, w->runs) * RUN;
  return (uint2)(patch->begin[0] + x, patch->begin[1] + run);
}

// Among the outputs of all images.
INLINE int number_of_output(const Patch* patch, const Patches* w, uint2 at) {
  return (patch->image * w->axes[1].output + at.y) * w->axes[0].output + at.x;
}

// The pixels under a run's windows, in one quad of the columns.
typedef struct {
  const __local Pixel* pixels;
  uint quad;
  uint2 corner, size;  // Within the patch, and of it. The corner wraps in the padding.
} Run;

INLINE Run run_at(const __local Pixel* pixels, const Patch* patch, const Patches* w, uint2 start,
                  uint quad) {
  const uint2 corner = (uint2)(start.x * STRIDE - w->axes[0].before - patch->corner[0],
                               start.y * STRIDE - w->axes[1].before - patch->corner[1]);
  const Run run = {pixels, quad, corner, (uint2)(w->axes[0].size, w->axes[1].size)};
  return run;
}

INLINE Packed pixel_or(const Run* run, int down, int across, Packed padding) {
  const int first = (run->corner.y + down) * run->size.x + run->corner.x;
  const bool inside = (run->corner.y + down < run->size.y) & (run->corner.x + across < run->size.x);
  return inside ? run->pixels[first + across][run->quad] : padding;
}
