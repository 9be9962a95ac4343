// How the form for matrix units brings its operands into local memory.
//
// Everything moves in chunks of 16 bytes, which hold WIDTH elements. A slice is four chunks of the
// reduction, an octet is eight rows, and a panel is 32 columns. One chunk for each of a warp's 32
// lanes is a fragment: a slice of an octet is one, and a slice of a panel is four (fragments.hpp).

// With FIRST_PARTS, a short reduction fills only the first half of each chunk, so that all items
// have elements to fetch.
#define CHUNK_STEPS (FIRST_PARTS ? WIDTH / 2 : WIDTH)
#define SLICES (DEPTH / SLICE)
#define CHUNKS_DEEP (4 * SLICES)
#define ROWS_PER_LOAD (ITEMS / CHUNKS_DEEP)
#define PIXEL_LOADS ((TILE_ROWS + ROWS_PER_LOAD - 1) / ROWS_PER_LOAD)
#define PANEL_CHUNKS (SLICES * 128)
#define WEIGHT_LOADS ((TILE_PANELS * PANEL_CHUNKS + ITEMS - 1) / ITEMS)

#define STAGE_ALIGNMENT __attribute__((aligned(WARPGROUP ? 1024 : 16)))

typedef struct {
  uint4 pixels[SLICES * (WARPGROUP ? PIECES : 1)][TILE_ROWS * 4];
#if !DIRECT
  uint4 weights[TILE_PANELS * PANEL_CHUNKS];
#endif
} Stage;

// Odd slices swap neighbouring rows, which puts the 128 bytes of a row into different banks.
INLINE uint swap_of(uint slice) { return slice % 2 * 4; }

// What an item loads of each stage: one chunk of each of its rows, and a share of the weights.
typedef struct {
  uint3 places[PIXEL_LOADS];
  uint weights[WEIGHT_LOADS];  // In chunks, at step zero.
  bool whole_chunks;           // Whether x can be copied in aligned pieces of COPY_BYTES.
} Loader;

INLINE uint loaded_chunk(void) { return item() % CHUNKS_DEEP; }
INLINE uint loaded_row(int load) { return item() / CHUNKS_DEEP + load * ROWS_PER_LOAD; }
INLINE uint loaded_weights(int load) {
  return ITEMS <= PANEL_CHUNKS ? item() + load * ITEMS % PANEL_CHUNKS : item() % PANEL_CHUNKS;
}
INLINE uint loaded_panel(int load) {
  return load * ITEMS / PANEL_CHUNKS + (ITEMS <= PANEL_CHUNKS ? 0 : item() / PANEL_CHUNKS);
}

INLINE __local uint4* pixel_slot(__local Stage* stage, int load) {
  if (WARPGROUP) {
    return (__local uint4*)stage + group_place(loaded_row(0), loaded_chunk()) + load * ITEMS;
  }
  const uint slice = loaded_chunk() / 4;
  const uint first = (loaded_row(0) * 4 + loaded_chunk() % 4) ^ swap_of(slice);
  return &stage->pixels[slice][first] + load * ROWS_PER_LOAD * 4;
}

INLINE bool has_slot(int load) {
  return TILE_ROWS % ROWS_PER_LOAD == 0 || loaded_row(load) < TILE_ROWS;
}

INLINE void open_loader(Loader* loader, const Job* job, const Product* p) {
  UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) {
    loader->places[i] = place_of_row(p, row_of(job, loaded_row(i)));
  }
  UNROLLED(int i = 0; i < WEIGHT_LOADS; ++i) {
    const uint panel = min(job->column / 32 + loaded_panel(i), p->panels - 1);
    loader->weights[i] = panel * p->panel_chunks + loaded_weights(i);
  }
  loader->whole_chunks = WHOLE_CHUNKS && (size_t)job->x % COPY_BYTES == 0;
}

INLINE bool exists(const Job* job, const Product* p, int load, uint3 place, uint k) {
  return is_inside(p, place) & (loaded_row(load) < job->rows) & (k < job->end);
}

INLINE void fetch_chunks(__local Stage* stage, const Loader* loader, const Job* job,
                         const Product* p, uint k) {
  UNROLLED(int e = 0; e < WIDTH; e += COPY_BYTES / sizeof(T)) {
    const uint3 step = place_of_step(p, k + e);
    UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) {
      const uint3 place = loader->places[i] + step;
      if (has_slot(i)) {
        copy_pixels((__local T*)pixel_slot(stage, i) + e, job, job->x + (int)place.z,
                    exists(job, p, i, place, k + e));
      }
    }
  }
}

INLINE uint load_element(const Job* job, const Product* p, uint3 origin, int load, uint k) {
  const uint3 place = origin + place_of_step(p, k);
  return load_bits(job->x, place.z, exists(job, p, load, place, k), (BITS)padding_of(job->coding));
}

#if WHOLE_CHUNKS

// Only a buffer that is not aligned comes here, so a short build matters more than speed.
INLINE void fetch_elements(__local Stage* stage, const Loader* loader, const Job* job,
                           const Product* p, uint k) {
#pragma unroll 1
  for (uint e = 0; e < WIDTH * PIXEL_LOADS && has_slot(e / WIDTH); ++e) {
    const uint3 origin = place_of_row(p, row_of(job, loaded_row(e / WIDTH)));
    ((__local BITS*)pixel_slot(stage, e / WIDTH))[e % WIDTH] =
        load_element(job, p, origin, e / WIDTH, k + e % WIDTH);
  }
}

#else

INLINE void fetch_elements(__local Stage* stage, const Loader* loader, const Job* job,
                           const Product* p, uint k) {
  uint bits[PIXEL_LOADS][WIDTH] = {0};
  UNROLLED(int e = 0; e < CHUNK_STEPS; ++e) {
    uint3 step = place_of_step(p, k + e);
    if (k + e >= job->end) step.x = NOWHERE;
    UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) {
      uint3 place = loader->places[i];
      if (loaded_row(i) >= job->rows) place.y = NOWHERE;
      place += step;
      bits[i][e] = load_bits(job->x, place.z, is_inside(p, place), (BITS)padding_of(job->coding));
    }
  }
  UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) {
    const uint* b = bits[i];
#if WIDTH == 4
    const uint4 chunk = (uint4)(b[0], b[1], b[2], b[3]);
#elif WIDTH == 8
    const uint4 chunk = (uint4)(b[0], b[2], b[4], b[6]) | (uint4)(b[1], b[3], b[5], b[7]) << 16;
#else
#define BYTES(n) ((uint4)(b[n], b[4 + n], b[8 + n], b[12 + n]) << 8 * n)
    const uint4 chunk = BYTES(0) | BYTES(1) | BYTES(2) | BYTES(3);
#endif
    if (has_slot(i)) *pixel_slot(stage, i) = chunk;
  }
}

#endif

// Starts to fill a stage from step `k` on. The weights past the job's end are zero.
INLINE void fetch(__local Stage* stage, const Loader* loader, const Job* job, const Product* p,
                  uint k, bool whole_chunks) {
#if !DIRECT
  UNROLLED(int i = 0; i < WEIGHT_LOADS; ++i) {
    // With a `break`, NVIDIA's compiler may keep the loop, and put the loader on the stack.
    if (loaded_panel(i) < TILE_PANELS) {
      copy_async(&stage->weights[item() + i * ITEMS],
                 job->weights + (loader->weights[i] + k * (32 / WIDTH)),
                 SLICES == 1 || k + loaded_weights(i) / 128 * SLICE < job->end);
    }
  }
#endif
  if (whole_chunks) {
    fetch_chunks(stage, loader, job, p, k + loaded_chunk() * WIDTH);
  } else {
    fetch_elements(stage, loader, job, p, k + loaded_chunk() * CHUNK_STEPS);
  }
}
