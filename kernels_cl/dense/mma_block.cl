// An inverted-residual block: a convolution that expands, the depthwise window of mma_window.cl, and
// a 1x1 convolution that projects. A group keeps its patch of x in local memory, and takes the
// expanded channels through all three in rounds of TILE_PANELS panels. So they never leave it.
//
// In a round a warp expands one panel, and an item computes one run of one quad. That panel is then
// the warp's slice of the projection, so the warps across end with shares of the same sums. A panel
// of codes fills only the first part of a slice.
//
// x has at most IN_SLICES slices, and a group gives at most OUT_PANELS panels of y.

#define RUNS (ITEMS / QUADS)
#define OUT_OCTETS ((RUN + 1) / 2)  // Of a warp.
#define OUT_ROWS (8 * OUT_OCTETS * WARPS_DOWN)

// `Projection` of block.cpp. With INTERLEAVES, y takes the columns of the residual and those of the
// projection in turn.
typedef struct {
  uint columns, panel_chunks;
  uint bias, factors;  // Where they start in the table, in quads.
  float low, high;
} Projection;

typedef union {
  struct {
    Stage x[IN_SLICES];
    Pixel expanded[TILE_ROWS];
    TablePanel table[TILE_PANELS];
    uint4 filtered[TILE_PANELS][OUT_ROWS * 4];  // As in a stage. Row i RUNS + r is output i of run r.
  } rounds;
  Quad shares[WARPS_ACROSS][OUT_ROWS][8 + 1];  // Of one panel, with a gap for the banks.
} Memory;

// A warp loads its weights into registers well ahead of their use.
typedef WeightFragment HeldSlice[PIECES][PANELS][4];

typedef struct {
  HeldSlice slices[IN_SLICES];
  Quad bias, factors;
} Expansion;

typedef struct {
  const __global uint4* weights;
  uint column;  // The group's first.
  HeldSlice panels[OUT_PANELS];
  Quad sums[OUT_PANELS][OUT_OCTETS][PANELS][2];
} Projector;

INLINE void hold_slice(HeldSlice held, const __global uint4* chunks) {
  UNROLLED(int i = 0; i < 4; ++i) held[0][0][i] = weight_fragment(chunks + i * 32, 0);
}

INLINE void multiply_slice(Quad sums[][PANELS][2], int octets, int parts, HeldSlice weights,
                           const __local uint4* chunks, uint swap) {
  UNROLLED(int o = 0; o < octets; ++o) {
    PixelFragment pixels = pixel_fragment(chunks + (warp_down() * octets + o) * 32, swap, 0);
    multiply_parts(sums[o], weights, &pixels, parts);
  }
}

INLINE bool has_slice(const Product* p, int slice) { return slice == 0 || slice * SLICE < p->depth; }

// In the round that starts at `column`. It may lie past the last.
INLINE uint own_panel(uint column) { return column / 32 + warp_across(); }

INLINE void hold_expansion(Expansion* held, const Job* job, const Product* p,
                           const __global Quad* table, uint column) {
  const uint panel = min(own_panel(column), p->panels - 1);
  UNROLLED(int s = 0; s < IN_SLICES; ++s) {
    if (has_slice(p, s)) hold_slice(held->slices[s], job->weights + panel * p->panel_chunks + s * 128);
  }
  held->bias = table[(panel * TABLE_LINES + BIAS) * 8 + owned_quad(0) % 8];
  held->factors = table[(panel * TABLE_LINES + FACTORS_OF_PATCH) * 8 + owned_quad(0) % 8];
}

INLINE void hold_projection(Projector* projector, const Job* job, const Product* p,
                            const Projection* q) {
  const __global uint4* slice = projector->weights + min(own_panel(job->column), p->panels - 1) * 128;
  UNROLLED(int v = 0; v < OUT_PANELS; ++v) {
    const uint panel = min(projector->column / 32 + v, (q->columns - 1) / 32);
    hold_slice(projector->panels[v], slice + panel * q->panel_chunks);
  }
}

INLINE void expand(Owned* sums, const __local Memory* memory, Expansion* held, const Product* p) {
  UNROLLED(int o = 0; o < OCTETS; ++o) {
    sums->of[o][0][0] = held->bias.xxyy;
    sums->of[o][0][1] = held->bias.zzww;
  }
  UNROLLED(int s = 0; s < IN_SLICES; ++s) {
    if (!has_slice(p, s)) continue;
    multiply_slice(sums->of, OCTETS, PARTS, held->slices[s], memory->rounds.x[s].pixels[0], 0);
  }
}

INLINE void filter(__local Memory* memory, const Patch* patch, const Job* job, const Product* p,
                   const Patches* w, Coding coding) {
  const uint quad = item() % QUADS, run = item() / QUADS;
  const Run under = run_at(memory->rounds.expanded, patch, w, start_of_run(patch, w, run), quad);
  Quad results[RUN];
  compute_run(results, &under, memory->rounds.table, coding);
  const Quad factors = window_factors(memory->rounds.table, quad);
  const int left = p->columns - job->column - 4 * quad;
  const uint chunk = (run * 4 + quad % 8 / 2) ^ swap_of(quad / 8);
  __local Packed* first = (__local Packed*)&memory->rounds.filtered[quad / 8][chunk] + quad % 2;
  UNROLLED(int i = 0; i < 2 * OUT_OCTETS; ++i) {
    first[i * RUNS * WIDTH] =
        i < RUN ? without_surplus(finished_window(coding, results[i], factors), left) : 0;
  }
}

INLINE void project(Projector* projector, const __local Memory* memory) {
  UNROLLED(int v = 0; v < OUT_PANELS; ++v) {
    multiply_slice(projector->sums[v], OUT_OCTETS, CODES ? 1 : 2, projector->panels[v],
                   memory->rounds.filtered[warp_across()], swap_of(warp_across()));
  }
}

INLINE void put_shares(__local Memory* memory, Quad sums[OUT_OCTETS][PANELS][2]) {
  UNROLLED(int r = 0; r < 2 * OUT_OCTETS; ++r) {
    const uint row = (warp_down() * OUT_OCTETS + r / 2) * 8 + item() % 4 * 2 + r % 2;
    const PASTE(SUM, 8) both = JOIN(PASTE(SUM, 8), sums[r / 2][0][0], sums[r / 2][0][1]);
    memory->shares[warp_across()][row][owned_quad(0) % 8] = r % 2 == 0 ? both.even : both.odd;
  }
}

// An item stores one quad of each panel, in every WARPS_ACROSS-th output of one run.
#define STORES ((RUN + WARPS_ACROSS - 1) / WARPS_ACROSS)

typedef struct {
  int first, count;  // Among the outputs of all images.
  uint column;
} Outputs;

INLINE Outputs outputs_of(const Patch* patch, const Patches* w, uint column) {
  const uint2 start = start_of_run(patch, w, item() / 8 % RUNS);
  const int skipped = WARPS_ACROSS > 1 ? item() / 8 / RUNS : 0;
  const int in_run = start.y < patch->end[1] ? min((int)(patch->end[0] - start.x), RUN) : 0;
  const Outputs outputs = {number_of_output(patch, w, start) + skipped,
                           (in_run - skipped + WARPS_ACROSS - 1) / WARPS_ACROSS,
                           column + item() % 8 * 4};
  return outputs;
}

INLINE void load_residuals(Packed loaded[STORES], Outputs outputs, const Job* job, const Product* p,
                           int left) {
  const int count = p->has_residual && left > 0 ? outputs.count : 0;
  const int step = WARPS_ACROSS * p->residual_pitch;
  const __global T* at = job->residual + (outputs.first * p->residual_pitch + outputs.column);
  if (count <= 0 || are_whole(job->residual, p->residual_pitch, left)) {
    UNROLLED(int i = 0; i < STORES; ++i) {
      loaded[i] = i < count ? *(const __global Packed*)(at + i * step) : 0;
    }
  } else {
    UNROLLED(int i = 0; i < STORES; ++i) loaded[i] = gather_quad(at + min(i, count - 1) * step, left);
  }
}

INLINE void store_panel(const __local Memory* memory, Outputs outputs, const Job* job,
                        const Product* p, const Projection* q, Coding coding, Quad bias,
                        Quad factors, Packed residuals[STORES]) {
  const int spread = INTERLEAVES ? 2 : 1, left = spread * (int)(q->columns - outputs.column);
  __global T* y = job->y + (outputs.first * p->y_pitch + spread * outputs.column);
  const bool whole = are_whole(job->y, p->y_pitch, left);
  UNROLLED(int i = 0; i < STORES; ++i, y += WARPS_ACROSS * p->y_pitch) {
    if (left <= 0 || i >= outputs.count) break;
    Quad sums = bias;
    UNROLLED(int share = 0; share < WARPS_ACROSS; ++share) {
      sums += memory->shares[share][(item() + i * ITEMS) / 8][item() % 8];
    }
    const Packed own = finished_projection(coding, sums, factors, INTERLEAVES ? 0 : residuals[i]);
#if INTERLEAVES
    const uint2 even = (residuals[i] & 0xffff) | own << 16, odd = residuals[i] >> 16 | (own & ~0xffff);
    store_quad(y, left, (uint2)(even.x, odd.x), whole);
    if (left > 4) store_quad(y + 4, left - 4, (uint2)(even.y, odd.y), whole && left >= 8);
#else
    store_quad(y, left, own, whole);
#endif
  }
}

// `p` is the expansion, but its tiles across, its y and its residual are those of the projection.
__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_block(
    const Product p, const Patches w, const Projection q, const __global T* x,
    const __global uint4* weights, const __global Quad* table,
    const __global uint4* projection_weights, __global T* y,
    const __global T* residual CHAIN_PARAMETERS) {
  __local Memory memory STAGE_ALIGNMENT;
  Job job = {x, residual, 0, weights, y, CODING_IN_CHAIN(0, p.low, p.high)};
  const Coding window_coding = CODING_IN_CHAIN(1, w.low, w.high);
  const Coding projection_coding = CODING_IN_CHAIN(2, q.low, q.high);
  go_to_matrix(&job, &p, 0);
  go_to_tile(&job, &p, get_group_id(0), 0, TILE_ROWS, 32 * OUT_PANELS);
  Projector projector = {projection_weights, job.column};
  Expansion expansion = {0};
  hold_expansion(&expansion, &job, &p, table, 0);
  Patch patch;
  go_to_patch(&patch, &job, &p, &w);
  Loader loader;
  open_loader(&loader, &job, &p);
#pragma unroll 1
  for (int s = 0; s < IN_SLICES && has_slice(&p, s); ++s) {
    fetch(&memory.rounds.x[s], &loader, &job, &p, s * SLICE, loader.whole_chunks);
  }
  job.column = 0;
  fetch_table(memory.rounds.table, (const __global uint4*)table, &job);
  commit_copies();
  wait_for_copies();
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 1
  while (job.column < p.columns) {
    const uint next = job.column + 32 * TILE_PANELS;
    hold_projection(&projector, &job, &p, &q);
    Owned sums;
    expand(&sums, &memory, &expansion, &p);
    const Quad factors = expansion.factors;
    if (next < p.columns) hold_expansion(&expansion, &job, &p, table, next);
    UNROLLED(int r = 0; r < 2 * OCTETS; ++r) {
      memory.rounds.expanded[owned_row(r)][owned_quad(0)] =
          finished_pixel(job.coding, quad_of(&sums, r, 0), factors);
    }
    wait_for_copies();
    barrier(CLK_LOCAL_MEM_FENCE);
    filter(&memory, &patch, &job, &p, &w, window_coding);
    barrier(CLK_LOCAL_MEM_FENCE);
    job.column = next;
    if (next < p.columns) fetch_table(memory.rounds.table, (const __global uint4*)table, &job);
    commit_copies();
    project(&projector, &memory);
  }

  Quad biases[OUT_PANELS], factors[OUT_PANELS];
  Packed residuals[OUT_PANELS][STORES];
  UNROLLED(int v = 0; v < OUT_PANELS; ++v) {
    const Outputs outputs = outputs_of(&patch, &w, projector.column + 32 * v);
    biases[v] = table[q.bias + outputs.column / 4];
    factors[v] = table[q.factors + outputs.column / 4];
    load_residuals(residuals[v], outputs, &job, &p, q.columns - outputs.column);
  }
  UNROLLED(int v = 0; v < OUT_PANELS; ++v) {
    barrier(CLK_LOCAL_MEM_FENCE);
    put_shares(&memory, projector.sums[v]);
    barrier(CLK_LOCAL_MEM_FENCE);
    store_panel(&memory, outputs_of(&patch, &w, projector.column + 32 * v), &job, &p, &q,
                projection_coding, biases[v], factors[v], residuals[v]);
  }
}
