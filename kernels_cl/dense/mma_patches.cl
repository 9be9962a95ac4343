// A convolution on matrix units whose result stays in local memory, where a window slides over it:
// a depthwise convolution or, with MAXIMUM, a max pool. The rows of a tile are a patch of the
// image, which holds all the pixels that the windows of some outputs cover.
//
// The window is TAPS squared and moves by STRIDE; a RUN of outputs shares its loads. GIVES_PIXELS
// stores its results, and GIVES_MEANS their share in the mean of each channel. `activate_patch` and
// `activate_window` are defined ahead.

#define QUADS (8 * TILE_PANELS)
#define SPAN ((RUN - 1) * STRIDE + TAPS)

// `Patches` of patches.cpp. The axes are across and down.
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

// Four columns as they are stored.
#if WIDTH == 4
typedef float4 Packed;
INLINE Packed packed(float4 values) { return values; }
INLINE float4 unpacked(Packed values) { return values; }
#else
typedef uint2 Packed;
INLINE Packed packed(float4 values) { return (uint2)(pair_of(values.lo), pair_of(values.hi)); }
INLINE float4 unpacked(Packed pairs) {
  if (HALVES) return vload_half4(0, (const half*)&pairs);
  return as_float4((uint4)(pairs.x << 16, pairs.x & ~0xffff, pairs.y << 16, pairs.y & ~0xffff));
}
#endif

typedef struct {
  union {
    Stage stages[STAGES];
    Packed pixels[TILE_ROWS][QUADS + WIDTH / 4];  // The gap spreads a warp's stores over the banks.
    float4 totals[ITEMS];
  } shared;
  float4 table[TILE_PANELS][TABLE_LINES][8];
} Memory;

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

// It arrives with the first stage.
INLINE void fetch_table(__local Memory* memory, const __global uint4* table, const Job* job) {
  const uint chunks = TILE_PANELS * TABLE_LINES * 8;
  UNROLLED(uint first = 0; first < chunks; first += ITEMS) {
    if (first + item() < chunks) {
      copy_async((__local uint4*)memory->table + first + item(),
                 table + (job->column / 32 * TABLE_LINES * 8 + first + item()), true);
    }
  }
}

INLINE float4 table_entry(const __local Memory* memory, int line, uint quad) {
  return memory->table[quad / 8][line][quad % 8];
}

#define EACH_OF(v, function, p) \
  (float4)(function(v.x, p), function(v.y, p), function(v.z, p), function(v.w, p))

// An activation is either a formula or a clamp.
INLINE float patch_value(float sum, const Product* p) {
  return CLAMPS_PATCH ? clamped(sum, p->low, p->high) : activate_patch(sum);
}

INLINE float window_value(float sum, const Patches* w) {
  return CLAMPS_WINDOW ? clamped(sum, w->low, w->high) : activate_window(sum);
}

INLINE void put_pixel(__local Memory* memory, const Product* p, uint row, uint quad, float4 sums) {
  memory->shared.pixels[row][quad] = packed(EACH_OF(sums, patch_value, p));
}

INLINE void put_patch(__local Memory* memory, const Owned* sums, const Job* job, const Product* p) {
  UNROLLED(int v = 0; v < PANELS; ++v) {
    const float4 bias = table_entry(memory, BIAS, owned_quad(v));
    UNROLLED(int r = 0; r < 2 * OCTETS; ++r) {
      put_pixel(memory, p, owned_row(r), owned_quad(v), quad_of(sums, r, v) + bias);
    }
  }
#if SPLIT_FLOATS
  if (are_finite(sums)) return;
#pragma unroll 1
  for (int i = 0; i < 2 * OCTETS * PANELS; ++i) {
    const uint row = owned_row(i / PANELS), quad = owned_quad(i % PANELS);
    put_pixel(memory, p, row, quad,
              multiply_plainly(job, p, row, quad) + table_entry(memory, BIAS, quad));
  }
#endif
}

// `x` and `y` are the corner of the first window, within the patch. They wrap in the padding.
INLINE void compute_run(float4 results[RUN], const __local Memory* memory, const Patches* w, uint x,
                        uint y, uint quad) {
  const float4 neutral = MAXIMUM ? -INFINITY : 0;
  UNROLLED(int i = 0; i < RUN; ++i) {
    results[i] = MAXIMUM ? neutral : table_entry(memory, WINDOW_BIAS, quad);
  }
  UNROLLED(int down = 0; down < TAPS; ++down) {
    const int first = (y + down) * w->axes[0].size + x;
    float4 inputs[SPAN];
    UNROLLED(int i = 0; i < SPAN; ++i) {
      const bool inside = (y + down < w->axes[1].size) & (x + i < w->axes[0].size);
      inputs[i] = unpacked(inside ? memory->shared.pixels[first + i][quad] : packed(neutral));
    }
    UNROLLED(int across = 0; across < TAPS; ++across) {
      UNROLLED(int i = 0; i < RUN; ++i) {
        const float4 v = inputs[i * STRIDE + across], r = results[i];
#if MAXIMUM
        results[i] =
            (float4)(larger(r.x, v.x), larger(r.y, v.y), larger(r.z, v.z), larger(r.w, v.w));
#else
        results[i] = fma(v, table_entry(memory, FIRST_TAP + down * TAPS + across, quad), r);
#endif
      }
    }
  }
  UNROLLED(int i = 0; i < RUN && !MAXIMUM; ++i) {
    results[i] = EACH_OF(results[i], window_value, w);
  }
}

// `whole` vouches that four columns are left, and aligned.
INLINE void store_quad(__global T* at, int left, float4 values, bool whole) {
  if (whole) {
    *(__global Packed*)at = packed(values);
    return;
  }
  const PASTE(T, 4) each = PASTE(as_, PASTE(T, 4))(packed(values));
  at[0] = each.x;
  if (left > 1) at[1] = each.y;
  if (left > 2) at[2] = each.z;
  if (left > 3) at[3] = each.w;
}

// An item keeps to one quad of the columns. Gives the sum of its results.
INLINE float4 slide_window(const __local Memory* memory, const Patch* patch, const Job* job,
                           const Product* p, const Patches* w) {
  const uint quad = item() % QUADS, column = job->column + 4 * quad;
  const int left = p->columns - column;
  const bool whole = left >= 4 && p->y_pitch % 4 == 0 && (size_t)job->y % sizeof(Packed) == 0;
  const uint runs = left > 0 ? (patch->end[1] - patch->begin[1]) * w->runs.value : 0;
  float4 total = 0;
#pragma unroll 1
  for (uint run = item() / QUADS; run < runs; run += ITEMS / QUADS) {
    uint y = run;
    const uint x = patch->begin[0] + take_digit(&y, w->runs) * RUN;
    y += patch->begin[1];
    float4 results[RUN];
    compute_run(results, memory, w, x * STRIDE - w->axes[0].before - patch->corner[0],
                y * STRIDE - w->axes[1].before - patch->corner[1], quad);
    const int pixel = (patch->image * w->axes[1].output + y) * w->axes[0].output + x;
    UNROLLED(int i = 0; i < RUN; ++i) {
      if (x + i >= patch->end[0]) break;
      if (GIVES_MEANS) total += results[i];
      if (!GIVES_PIXELS) continue;
      store_quad(job->y + ((pixel + i) * p->y_pitch + column), left, results[i], whole);
    }
  }
  return total;
}

// `means` is [image][patch][column]. The mean over an image's patches is that over its pixels.
INLINE void store_means(__local Memory* memory, __global T* means, float4 total, const Patch* patch,
                        const Job* job, const Product* p, const Patches* w) {
  barrier(CLK_LOCAL_MEM_FENCE);
  memory->shared.totals[item()] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint column = job->column + 4 * item();
  if (item() >= QUADS || column >= p->columns) return;
  UNROLLED(int i = QUADS; i < ITEMS; i += QUADS) total += memory->shared.totals[item() + i];
  store_quad(means + w->means + (patch->number * p->columns + column), p->columns - column,
             total * w->share, false);
}

#if GIVES_PIXELS && GIVES_MEANS
#define MEANS_PARAMETER , __global T* means
#define MEANS means
#else
#define MEANS_PARAMETER
#define MEANS y
#endif

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_patches(
    const Product p, const Patches w, const __global T* x, const __global uint4* weights,
    const __global uint4* table, __global T* y MEANS_PARAMETER) {
  __local Memory memory STAGE_ALIGNMENT;
  Job job = {x, x, 0, weights, y};
  go_to_matrix(&job, &p, 0);
  go_to_tile(&job, &p, get_group_id(0), 0, TILE_ROWS, 32 * TILE_PANELS);
  Patch patch;
  go_to_patch(&patch, &job, &p, &w);
  Loader loader;
  open_loader(&loader, &job, &p);
  fetch_table(&memory, table, &job);

  Owned sums = {0};
  reduce(&sums, memory.shared.stages, &loader, &job, &p);

  barrier(CLK_LOCAL_MEM_FENCE);
  put_patch(&memory, &sums, &job, &p);
  barrier(CLK_LOCAL_MEM_FENCE);
  const float4 total = slide_window(&memory, &patch, &job, &p, &w);
  if (GIVES_MEANS) store_means(&memory, MEANS, total, &patch, &job, &p, &w);
}
