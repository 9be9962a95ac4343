// A convolution on matrix units with the window of mma_window.cl. GIVES_PIXELS stores the window's
// results, and GIVES_MEANS their share in the mean of each channel. The second axis of the grid is
// the convolution's groups.

typedef struct {
  union {
    Stage stages[STAGES];
    Pixel pixels[TILE_ROWS];
    float4 totals[ITEMS];
  } shared;
  TablePanel table[TILE_PANELS];
} Memory;

INLINE void put_patch(__local Memory* memory, const Owned* sums, const Job* job, const Product* p) {
  UNROLLED(int v = 0; v < PANELS; ++v) {
    const Quad bias = table_entry(memory->table, BIAS, owned_quad(v));
    const Quad factors = table_entry(memory->table, FACTORS_OF_PATCH, owned_quad(v));
    UNROLLED(int r = 0; r < 2 * OCTETS; ++r) {
      memory->shared.pixels[owned_row(r)][owned_quad(v)] =
          finished_pixel(job->coding, quad_of(sums, r, v) + bias, factors);
    }
  }
#if SPLIT_FLOATS
  if (are_finite(sums)) return;
#pragma unroll 1
  for (int i = 0; i < 2 * OCTETS * PANELS; ++i) {
    const uint row = owned_row(i / PANELS), quad = owned_quad(i % PANELS);
    const Quad sum = plain_quad(job, p, row, quad) + table_entry(memory->table, BIAS, quad);
    memory->shared.pixels[row][quad] = finished_pixel(job->coding, sum, 0);
  }
#endif
}

// An item keeps to one quad of the columns. Gives the sum of its results.
INLINE float4 slide_window(const __local Memory* memory, const Patch* patch, const Job* job,
                           const Product* p, const Patches* w, Coding coding) {
  const uint quad = item() % QUADS, column = job->column + 4 * quad;
  const int left = p->columns - column;
  const bool whole = are_whole(job->y, p->y_pitch, left);
  const uint runs = left > 0 ? (patch->end[1] - patch->begin[1]) * w->runs.value : 0;
  float4 total = 0;
#pragma unroll 1
  for (uint run = item() / QUADS; run < runs; run += ITEMS / QUADS) {
    const uint2 start = start_of_run(patch, w, run);
    const Run under = run_at(memory->shared.pixels, patch, w, start, quad);
    Quad results[RUN];
    compute_run(results, &under, memory->table, coding);
    const Quad factors = window_factors(memory->table, quad);
    const int pixel = number_of_output(patch, w, start);
    UNROLLED(int i = 0; i < RUN; ++i) {
      if (start.x + i >= patch->end[0]) break;
#if GIVES_MEANS
      const float4 result = window_result(coding, results[i]);
      const Packed stored = packed(result);
      total += result;
#else
      const Packed stored = finished_window(coding, results[i], factors);
#endif
      if (GIVES_PIXELS) store_quad(job->y + ((pixel + i) * p->y_pitch + column), left, stored, whole);
    }
  }
  return total;
}

#if GIVES_MEANS
// `means` is [image][patch][channel]. The mean over an image's patches is that over its pixels.
INLINE void store_means(__local Memory* memory, __global T* means, float4 total, const Patch* patch,
                        const Job* job, const Product* p, const Patches* w) {
  barrier(CLK_LOCAL_MEM_FENCE);
  memory->shared.totals[item()] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint column = job->column + 4 * item();
  if (item() >= QUADS || column >= p->columns) return;
  UNROLLED(int i = QUADS; i < ITEMS; i += QUADS) total += memory->shared.totals[item() + i];
  const uint matrix = patch->number * get_num_groups(1) + get_group_id(1);
  store_quad(means + w->means + (matrix * p->columns + column), p->columns - column,
             packed(total * w->share), false);
}
#endif

#if GIVES_PIXELS && GIVES_MEANS
#define MEANS_PARAMETER , __global T* means
#define MEANS means
#else
#define MEANS_PARAMETER
#define MEANS y
#endif

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_patches(
    const Product p, const Patches w, const __global T* x, const __global uint4* weights,
    const __global uint4* table, __global T* y MEANS_PARAMETER CHAIN_PARAMETERS) {
  __local Memory memory STAGE_ALIGNMENT;
  Job job = {x, x, 0, weights, y, CODING_IN_CHAIN(0, p.low, p.high)};
  const Coding coding = CODING_IN_CHAIN(1, w.low, w.high);
  go_to_matrix(&job, &p, get_group_id(1));
  go_to_tile(&job, &p, get_group_id(0), 0, TILE_ROWS, 32 * TILE_PANELS);
  Patch patch;
  go_to_patch(&patch, &job, &p, &w);
  Loader loader;
  open_loader(&loader, &job, &p);
  table += get_group_id(1) * p.tiles_across.value * TABLE_CHUNKS;
  fetch_table(memory.table, table, &job);  // It arrives with the first stage.

  Owned sums = {0};
  reduce(&sums, memory.shared.stages, &loader, &job, &p);

  barrier(CLK_LOCAL_MEM_FENCE);
  put_patch(&memory, &sums, &job, &p);
  barrier(CLK_LOCAL_MEM_FENCE);
  const float4 total = slide_window(&memory, &patch, &job, &p, &w, coding);
#if GIVES_MEANS
  store_means(&memory, MEANS, total, &patch, &job, &p, &w);
#endif
}
