// How mma_strips.cl finds its pixels, and brings them into local memory.

#define TAPS 3
#define LINE (8 + TAPS - 1)
#define STAGE_PIXELS (LINE * (OCTETS + TAPS - 1))
#define PIXELS_PER_LOAD (ITEMS / 4)
#define PIXEL_LOADS ((STAGE_PIXELS + PIXELS_PER_LOAD - 1) / PIXELS_PER_LOAD)

// `Strips` of strips.hpp.
typedef struct {
  Divisor lines, across;
  uint width, height;
} Strips;

typedef struct {
  uint4 chunks[PIECES * PIECE_CHUNKS];
} Stage;

// The place (xy) and the image (z) of an output, from its line in the stack of all strips.
INLINE uint3 in_image(const Strips* strips, uint line, uint in_line) {
  const uint y = take_digit(&line, strips->lines);
  const uint x = take_digit(&line, strips->across) * 8 + in_line;
  return (uint3)(x, y, line);
}

// The place in x of that output's first tap.
INLINE uint3 window_corner(const Strips* strips, const Product* p, uint line, uint in_line) {
  const uint3 at = in_image(strips, line, in_line);
  return place_at(p, at.x - p->axes[0].before, at.y - p->axes[1].before, at.z * p->x_pitch);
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

INLINE __local uint4* pixel_slot(__local Stage* stage, int load) {
  return stage->chunks + group_place(0, item() % 4) + loaded_pixel(load);
}

INLINE bool has_slot(int load) {
  return (load + 1) * PIXELS_PER_LOAD <= STAGE_PIXELS || loaded_pixel(load) < STAGE_PIXELS;
}

INLINE void open_loader(Loader* loader, const Strips* strips, const Job* job, const Product* p) {
  loader->inside = 0;
  UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) {
    const uint line = job->row / 8 + loaded_pixel(i) / LINE;
    const uint3 place = window_corner(strips, p, line, loaded_pixel(i) % LINE);
    loader->offsets[i] = place.z + item() % 4 * WIDTH;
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
      copy_pixels((__local T*)pixel_slot(stage, i), job,
                  job->x + (int)(loader->offsets[i] + slice * SLICE), loader->inside >> i & 1);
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
