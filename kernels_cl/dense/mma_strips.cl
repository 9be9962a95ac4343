// A 3x3 convolution of stride 1 by one warpgroup, which fetches each pixel once instead of nine
// times.
//
// The images are cut into strips of eight outputs across, and all strips are stacked, with the
// padding between them. A tile is OCTETS lines of that stack by 64 columns, 16 for each warp. A
// stage is one slice of the channels of the pixels that its windows cover, so each tap is the same
// stage at another offset. The weights go from global memory straight to registers.

#define TAPS 3
#define LINE (8 + TAPS - 1)
#define STAGE_PIXELS (LINE * (OCTETS + TAPS - 1))
#define PIXELS_PER_LOAD (ITEMS / 4)
#define PIXEL_LOADS ((STAGE_PIXELS + PIXELS_PER_LOAD - 1) / PIXELS_PER_LOAD)
#define PASS_LINES (PASS_ROWS / 8)

// `Strips` of strips.hpp.
typedef struct {
  Divisor lines, across;
  uint width, height;
} Strips;

typedef struct {
  uint4 chunks[4 * PLANE];
} Stage;

typedef union {
  Stage stages[STAGES];
  Results results;
} Memory;

// Lane 4g + t of warp w has columns 16w + 2g and the next of pixels 2t and 2t + 1 of each line.
typedef struct {
  Quad of[OCTETS];  // As [column][pixel].
} Owned;

INLINE uint owned_column(void) { return item() / 4 * 2; }

// The place (xy) and the image (z) of an output, from its line in the stack of all strips.
INLINE uint3 in_image(const Strips* strips, uint line, uint in_line) {
  const uint y = take_digit(&line, strips->lines);
  const uint x = take_digit(&line, strips->across) * 8 + in_line;
  return (uint3)(x, y, line);
}

// Fills `Job::pixels`. Each result is the largest of POOL by POOL outputs.
INLINE void list_pixels(__local int* pixels, const Strips* strips, const Job* job) {
  for (uint i = item(); i < TILE_ROWS; i += ITEMS) {
    const uint line = i / (8 / POOL) * POOL;
    const uint3 at = in_image(strips, job->row / 8 + line, i % (8 / POOL) * POOL);
    const uint x = at.x / POOL, y = at.y / POOL;
    const bool exists = (8 * line < job->rows) & (x < strips->width) & (y < strips->height);
    pixels[i] = exists ? (at.z * strips->height + y) * strips->width + x : -1;
  }
}

// An item loads one chunk of several pixels.
typedef struct {
  uint offsets[PIXEL_LOADS];
  uint inside;  // A bit for each.
  bool is_aligned;
} Loader;

INLINE uint loaded_pixel(int load) { return item() / 4 + load * PIXELS_PER_LOAD; }

INLINE __local T* pixel_slot(__local Stage* stage, int load) {
  return (__local T*)(stage->chunks + group_place(0, item() % 4) + loaded_pixel(load));
}

INLINE bool has_slot(int load) {
  return (load + 1) * PIXELS_PER_LOAD <= STAGE_PIXELS || loaded_pixel(load) < STAGE_PIXELS;
}

INLINE void open_loader(Loader* loader, const Strips* strips, const Job* job, const Product* p) {
  loader->inside = 0;
  UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) {
    const uint line = job->row / 8 + loaded_pixel(i) / LINE;
    const uint3 at = in_image(strips, line, loaded_pixel(i) % LINE);
    const uint3 place = place_at(p, at.x - p->axes[0].before, at.y - p->axes[1].before,
                                 at.z * p->x_pitch + item() % 4 * WIDTH);
    loader->offsets[i] = place.z;
    loader->inside |= (uint)(is_inside(p, place) & (line < p->rows / 8)) << i;
  }
  loader->is_aligned = (size_t)job->x % 16 == 0;
}

// Starts to fill a stage with a slice of the channels. Sums in 32 bits keep the compiler from
// holding a pointer for each load.
INLINE void fetch(__local Stage* stage, const Loader* loader, const Job* job, uint slice) {
  if (loader->is_aligned) {
    UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) {
      if (!has_slot(i)) continue;
      copy_pixels(pixel_slot(stage, i), job, job->x + (int)(loader->offsets[i] + slice * SLICE),
                  loader->inside >> i & 1);
    }
    return;
  }
#pragma unroll 1
  for (uint e = 0; e < WIDTH * PIXEL_LOADS && loaded_pixel(e / WIDTH) < STAGE_PIXELS; ++e) {
    uint offset = 0;  // An index that varies would put the loader on the stack.
    UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) offset |= i == e / WIDTH ? loader->offsets[i] : 0;
    ((__local BITS*)pixel_slot(stage, e / WIDTH))[e % WIDTH] =
        load_bits(job->x, offset + slice * SLICE + e % WIDTH, loader->inside >> e / WIDTH & 1,
                  (BITS)padding_of(job->coding));
  }
}

// The weights of one line of the window, for one slice of the channels.
typedef struct {
  WeightFragment of[TAPS][2];
} Held;

INLINE void hold(Held* held, const Job* job, const Product* p, int down, uint slice) {
  const uint column = job->column + owned_column();
  const uint panel = min(column / 32, p->panels - 1);
  const uint own_chunk = column / 2 % 2 * 64 + column % 32 / 4 * 4 + item() % 4;  // fragments.hpp
  // `weight_fragment` adds the lane again.
  const __global uint4* chunks = job->weights + (panel * p->panel_chunks + own_chunk) - item() % 32;
  UNROLLED(int i = 0; i < 2 * TAPS; ++i) {
    const uint of_panel = (down * TAPS + i / 2) * (p->channels.value / SLICE) + slice;
    held->of[i / 2][i % 2] = weight_fragment(chunks + of_panel * 128 + i % 2 * 32, 0);
  }
}

INLINE void start_products(Owned* sums, const __local Stage* stage, const Held* held, int down) {
  open_group_products();
  UNROLLED(int i = 0; i < 2 * TAPS; ++i) {
    group_mma(held->of[i / 2][i % 2], stage->chunks, down * LINE + i / 2, i % 2, sums->of);
  }
  close_group_products();
}

// Before and after the products. Otherwise NVIDIA's compiler may touch the sums while they are
// under way, and then waits for each.
INLINE void settle(Owned* sums) {
  UNROLLED(int i = 0; i < OCTETS; ++i) sums->of[i] = settled(sums->of[i]);
}

// While one line of the window is multiplied, the weights of the one before it are replaced.
INLINE void reduce(Owned* sums, __local Stage* stages, __local int* pixels, const Strips* strips,
                   const Job* job, const Product* p) {
  const uint begin = job->begin / DEPTH, end = job->end / DEPTH;
  Held held[TAPS];
  UNROLLED(int down = 0; down < TAPS - 1; ++down) hold(&held[down], job, p, down, begin);
  Loader loader;
  open_loader(&loader, strips, job, p);
#pragma unroll 1
  for (uint i = 0; i < STAGES - 1; ++i) {
    if (begin + i < end) fetch(stages + i, &loader, job, begin + i);
    commit_copies();
  }
  prefetch_weights(job, p);
  list_pixels(pixels, strips, job);
  barrier(CLK_LOCAL_MEM_FENCE);
  prefetch_epilogue(job, p);
  wait_for_copies();
  publish_stage();

  __local Stage *emptied = stages + STAGES - 1, *stage = stages;
  uint slice = begin;
  settle(sums);
#pragma unroll 1
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    start_products(sums, stage, &held[0], 0);
    wait_for_older_products();
    hold(&held[TAPS - 1], job, p, TAPS - 1, slice);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice + STAGES - 1 < end) fetch(emptied, &loader, job, slice + STAGES - 1);
    commit_copies();
    UNROLLED(int down = 1; down < TAPS; ++down) {
      start_products(sums, stage, &held[down], down);
      wait_for_older_products();
      if (down == TAPS - 1) {
        wait_for_copies();
        publish_stage();
      }
      hold(&held[down - 1], job, p, down - 1, min(slice + 1, end - 1));
    }
    emptied = stage;
    stage = stage == stages + STAGES - 1 ? stages : stage + 1;
  } while (++slice < end);
  wait_for_products();
  settle(sums);
}

INLINE void put_pair(__local Results* results, uint row, SUM first, SUM second) {
  ((__local PASTE(SUM, 2)*)results->sums[0][row])[owned_column() / 2] =
      (PASTE(SUM, 2))(first, second);
}

#if POOL == 1

INLINE void put_sums(__local Results* results, const Owned* sums, int pass) {
  UNROLLED(int line = 0; line < OCTETS; ++line) {
    if (line / PASS_LINES != pass) continue;
    const uint row = line % PASS_LINES * 8 + item() % 4 * 2;
    put_pair(results, row, sums->of[line].x, sums->of[line].z);
    put_pair(results, row + 1, sums->of[line].y, sums->of[line].w);
  }
}

#else

// The bias and the clamp keep the order of the sums, so they can follow the maximum. The first pass
// takes all.
INLINE void put_sums(__local Results* results, const Owned* sums, int pass) {
  UNROLLED(int line = 0; line < OCTETS; line += 2) {
    const Quad a = sums->of[line], b = sums->of[line + 1];
    put_pair(results, line * 2 + item() % 4, larger(larger(a.x, a.y), larger(b.x, b.y)),
             larger(larger(a.z, a.w), larger(b.z, b.w)));
  }
}

#endif

// The rows of `p` are those of the stack.
__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    const Product p, const __global T* x, const __global uint4* weights, const __global Bias* bias,
    __global RESULT* y, const __global T* residual SPLIT_PARAMETERS,
    const Strips strips CODING_PARAMETERS) {
  __local Memory memory __attribute__((aligned(128)));
  __local int pixels[TILE_ROWS];
  Job job = {x, residual, bias, weights, y, OPEN_CODING(p.low, p.high)};
  job.pixels = pixels;
  go_to_matrix(&job, &p, get_group_id(2));
  go_to_tile(&job, &p, get_group_id(0), get_group_id(1), TILE_ROWS, 32 * TILE_PANELS);
  job.number = get_group_id(2) * get_num_groups(0) + get_group_id(0);

  Owned sums = {0};
  reduce(&sums, memory.stages, pixels, &strips, &job, &p);

  job.rows = POOL == 1 ? PASS_ROWS : TILE_ROWS / (POOL * POOL);
#pragma unroll 1
  for (int pass = 0; pass < (POOL == 1 ? PASSES : 1); ++pass, job.pixels += PASS_ROWS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    put_sums(&memory.results, &sums, pass);
    barrier(CLK_LOCAL_MEM_FENCE);
    finish_pass(&memory.results, &job, &p, pass SPLIT_ARGUMENTS);
  }
}
