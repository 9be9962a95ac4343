// A group's work in the form for matrix units. The problem is narrower than that of product.cl,
// since every instruction and every byte of arguments before the first load shows in small layers.
// Rows of x are evenly spaced or, if GENERAL, are windows over two axes.

// See mma_stage.cl for the terms. In STRIPS two warps share a panel.
#define SLICE (4 * WIDTH)
#define ITEMS (32 * WARPS_DOWN * WARPS_ACROSS * WARPS_DEEP)
#define TILE_ROWS (8 * OCTETS * WARPS_DOWN)
#define TILE_PANELS (PANELS * WARPS_ACROSS / (STRIPS ? 2 : 1))

// `MmaProduct` of mma_arguments.hpp. Offsets and strides count elements.
typedef struct {
  long x, bias, residual, y;  // Where each tensor starts in its buffer.
  uint first_slot;            // See mma_shares.cl.
  Divisor tiles_across;
  uint rows, columns, depth, split_depth, splits;
  uint panels, panel_chunks, prefetched;
  int x_pitch, residual_pitch, y_pitch, channel_stride;
  uint has_bias, has_residual;
  float low, high;
  int x_matrix, weights_matrix, bias_matrix, residual_matrix, y_matrix;
  Divisor channels;
  struct {
    Divisor output, taps;
    uint input, stride, dilation, before, x;
  } axes[2];
} Product;

// One tile of one matrix, over one split of the reduction.
typedef struct {
  const __global T *x, *residual;
  const __global Bias* bias;
  const __global uint4* weights;
  __global RESULT* y;
  Coding coding;
  uint row, column, rows;  // Where the tile starts, and how many of its rows exist.
  uint split, begin, end;  // Its steps of the reduction.
  uint number;             // Of the tile, among those of all matrices.
#if PATCHES
  Divisor patch_width;
  uint line_gap;  // The rows between one line of the patch and the next.
#elif STRIPS
  const __local int* pixels;  // The row of y for each of the tile's, or -1.
#endif
} Job;

typedef PASTE(SUM, 4) Quad;

INLINE uint item(void) { return get_local_id(0); }

INLINE void go_to_matrix(Job* job, const Product* p, int matrix) {
  job->x += p->x + matrix * p->x_matrix;
  job->weights += matrix * p->weights_matrix;
  job->bias += p->bias + matrix * p->bias_matrix;
  job->residual += p->residual + matrix * p->residual_matrix;
  job->y += p->y + matrix * p->y_matrix;
  skip_matrices(&job->coding, p->weights_matrix != 0 ? matrix : 0);
}

INLINE void go_to_tile(Job* job, const Product* p, uint tile, uint split, uint height, uint width) {
  job->split = split;
  job->column = take_digit(&tile, p->tiles_across) * width;
  job->row = tile * height;
  job->rows = min(p->rows - job->row, height);
  job->begin = split * p->split_depth;
  job->end = min(job->begin + p->split_depth, p->depth);
}

#if STRIPS

INLINE bool has_row(const Job* job, uint in_tile) { return job->pixels[in_tile] >= 0; }
INLINE uint row_of(const Job* job, uint in_tile) { return job->pixels[in_tile]; }

#else

INLINE bool has_row(const Job* job, uint in_tile) { return in_tile < job->rows; }

INLINE uint row_of(const Job* job, uint in_tile) {
#if PATCHES
  in_tile += divide(in_tile, job->patch_width) * job->line_gap;
#endif
  return job->row + in_tile;
}

#endif

// A place in x is a position (xy) and an offset (z). The places of a row and of a step add up to
// that of an element. Sums wrap, so a position before the input is huge.
#define NOWHERE 0x80000000  // Stays outside when a step or a row is added to it.

#if GENERAL

INLINE uint3 place_at(const Product* p, uint x, uint y, uint offset) {
  return (uint3)(x, y, offset + x * p->axes[0].x + y * p->axes[1].x);
}

INLINE uint3 place_of_row(const Product* p, uint row) {
  const uint x = take_digit(&row, p->axes[0].output) * p->axes[0].stride - p->axes[0].before;
  const uint y = take_digit(&row, p->axes[1].output) * p->axes[1].stride - p->axes[1].before;
  return place_at(p, x, y, row * p->x_pitch);
}

INLINE uint3 place_of_step(const Product* p, uint k) {
  const uint channel = take_digit(&k, p->channels);
  const uint x = take_digit(&k, p->axes[0].taps) * p->axes[0].dilation;
  return place_at(p, x, k * p->axes[1].dilation, channel * p->channel_stride);
}

INLINE bool is_inside(const Product* p, uint3 place) {
  return (place.x < p->axes[0].input) & (place.y < p->axes[1].input);
}

#else

INLINE uint3 place_of_row(const Product* p, uint row) { return (uint3)(0, 0, row * p->x_pitch); }
INLINE uint3 place_of_step(const Product* p, uint k) {
  return (uint3)(0, 0, k * p->channel_stride);
}
INLINE bool is_inside(const Product* p, uint3 place) { return (place.x | place.y) == 0; }

#endif
