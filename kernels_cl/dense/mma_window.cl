// A window that slides over a convolution's result in local memory: a depthwise convolution or, with
// MAXIMUM, a max pool. The rows of a tile are a patch of the image, which holds all the pixels that
// the windows of some outputs cover.
//
// The window is TAPS squared and moves by STRIDE; a RUN of outputs shares its loads.
// `activate_patch` and `activate_window` are defined ahead.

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

// Each panel of the columns has these lines of numbers, padded with zeros.
enum { BIAS, WINDOW_BIAS, FIRST_TAP, TABLE_LINES = MAXIMUM ? 1 : FIRST_TAP + TAPS * TAPS };

typedef Packed Pixel[QUADS + WIDTH / 4];  // The gap spreads a warp's stores over the banks.
typedef float4 TablePanel[TABLE_LINES][8];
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

INLINE float4 table_entry(const __local TablePanel* table, int line, uint quad) {
  return table[quad / 8][line][quad % 8];
}

// An activation is either a formula or a clamp.
INLINE void put_pixel(__local Pixel* pixels, const Product* p, uint row, uint quad, float4 sums) {
  pixels[row][quad] =
      CLAMPS_PATCH ? packed_within(sums, p->low, p->high) : packed(EACH_OF(sums, activate_patch));
}

INLINE float4 window_result(float4 sums, const Patches* w) {
  if (MAXIMUM) return sums;
  return CLAMPS_WINDOW ? clamped_quad(sums, w->low, w->high) : EACH_OF(sums, activate_window);
}

INLINE Packed packed_result(float4 sums, const Patches* w) {
  const bool clamps = CLAMPS_WINDOW && !MAXIMUM;
  return clamps ? packed_within(sums, w->low, w->high) : packed(window_result(sums, w));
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

// Without the activation.
INLINE void compute_run(float4 results[RUN], const __local Pixel* pixels,
                        const __local TablePanel* table, const Patch* patch, const Patches* w,
                        uint2 start, uint quad) {
  // The corner of the first window, within the patch. It wraps in the padding.
  const uint x = start.x * STRIDE - w->axes[0].before - patch->corner[0];
  const uint y = start.y * STRIDE - w->axes[1].before - patch->corner[1];
  const float4 neutral = MAXIMUM ? -INFINITY : 0;
  UNROLLED(int i = 0; i < RUN; ++i) {
    results[i] = MAXIMUM ? neutral : table_entry(table, WINDOW_BIAS, quad);
  }
  UNROLLED(int down = 0; down < TAPS; ++down) {
    const int first = (y + down) * w->axes[0].size + x;
    float4 inputs[SPAN];
    UNROLLED(int i = 0; i < SPAN; ++i) {
      const bool inside = (y + down < w->axes[1].size) & (x + i < w->axes[0].size);
      inputs[i] = unpacked(inside ? pixels[first + i][quad] : packed(neutral));
    }
    UNROLLED(int across = 0; across < TAPS; ++across) {
      UNROLLED(int i = 0; i < RUN; ++i) {
        const float4 v = inputs[i * STRIDE + across], r = results[i];
#if MAXIMUM
        results[i] =
            (float4)(larger(r.x, v.x), larger(r.y, v.y), larger(r.z, v.z), larger(r.w, v.w));
#else
        results[i] = fma(v, table_entry(table, FIRST_TAP + down * TAPS + across, quad), r);
#endif
      }
    }
  }
}
