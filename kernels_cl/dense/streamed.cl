// The forms without barriers: each item keeps ROWS x VECTORS vectors of sums and reads its operands
// through the cache. With SLIDING, each column reads the channels of its own group, which is how a
// depthwise convolution runs; otherwise a row's columns share one element of x. A row whose tap lies
// in the padding reads the first pixel and drops it, so that no load waits for a branch.

#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

typedef struct {
  Row rows[ROWS];
  Lanes sums[ROWS][VECTORS];
} Tile;

#if SLIDING

// The element at `at`, in the group of each column from `column` on.
INLINE Lanes gather_groups(const Product* p, const __global T* at, uint column) {
  float values[LANES];
  UNROLLED (int i = 0; i < LANES; ++i) {
    const uint group = divide(min(column + i, p->columns - 1), p->filters_per_group);
    values[i] = LOAD_T(at, (int)(group * p->channels.value) * p->channel_stride);
  }
  return VLOAD(0, values);
}

// How the elements of x that an item's columns read lie in memory.
typedef enum { ALIGNED, ADJACENT, SCATTERED } Spacing;

INLINE void slide(Tile* tile, const Job* job, const Product* p, const __global T* weights,
                  uint panel, Spacing spacing) {
  UNROLL_BY(DEPTH)
  for (uint k = job->begin; k < job->end; ++k) {
    const uint4 tap = tap_at(p, k);
    const Lanes weight = load_aligned(weights + k * panel);
    UNROLLED (int r = 0; r < ROWS; ++r) {
      const uint4 place = tile->rows[r].place + tap;
      const bool inside = is_inside(p, place);
      const __global T* at = job->x + (inside ? (int)place.w : 0);
      const Lanes value = spacing == ALIGNED    ? load_aligned(at + job->column)
                          : spacing == ADJACENT ? load_unaligned(at + job->column)
                                                : gather_groups(p, at, job->column);
      tile->sums[r][0] = fma(inside ? value : 0, weight, tile->sums[r][0]);
    }
  }
}

INLINE void reduce(Tile* tile, const Job* job, const Product* p, const __global T* weights,
                   uint panel) {
  const bool depthwise = p->channels.value == 1 && p->filters_per_group.value == 1;
  if (!depthwise || p->channel_stride != 1 || job->column + LANES > p->columns) {
    slide(tile, job, p, weights, panel, SCATTERED);
  } else if (p->pixel_alignment % LANES == 0 && is_aligned(job->x)) {
    slide(tile, job, p, weights, panel, ALIGNED);
  } else {
    slide(tile, job, p, weights, panel, ADJACENT);
  }
}

#else

// Runs over `count` channels of one tap.
INLINE void multiply_tap(Tile* tile, const Job* job, const Product* p, uint4 tap, int count,
                         const __global T* weights, uint panel) {
  bool inside[ROWS];
  const __global T* x[ROWS];
  UNROLLED (int r = 0; r < ROWS; ++r) {
    const uint4 place = tile->rows[r].place + tap;
    inside[r] = is_inside(p, place);
    x[r] = job->x + (inside[r] ? (int)place.w : 0);
  }
  UNROLL_BY(DEPTH)
  for (int channel = 0; channel < count; ++channel, weights += panel) {
    Lanes right[VECTORS];
    UNROLLED (int v = 0; v < VECTORS; ++v) right[v] = load_aligned(weights + v * LANES);
    UNROLLED (int r = 0; r < ROWS; ++r) {
      const float value = LOAD_T(x[r], channel * p->channel_stride);
      const Lanes left = inside[r] ? value : 0.0f;
      UNROLLED (int v = 0; v < VECTORS; ++v) {
        tile->sums[r][v] = fma(left, right[v], tile->sums[r][v]);
      }
    }
  }
}

INLINE void reduce(Tile* tile, const Job* job, const Product* p, const __global T* weights,
                   uint panel) {
  for (uint k = job->begin; k < job->end;) {
    const uint next = min((divide(k, p->channels) + 1) * p->channels.value, job->end);
    multiply_tap(tile, job, p, tap_at(p, k), next - k, weights + k * panel, panel);
    k = next;
  }
}

#endif

__kernel void multiply(PRODUCT_PARAMETERS) {
  Job job = OPEN_JOB();
  if (!go_to_tile(&job, &p, &tiling, get_global_id(0), ROWS, VECTORS * LANES)) return;

  Tile tile;
  UNROLLED (int r = 0; r < ROWS; ++r) {
    tile.rows[r] = row_at(&p, job.row + r);
    UNROLLED (int v = 0; v < VECTORS; ++v) {
      tile.sums[r][v] = start_sums(&job, &p, tile.rows[r].residual, job.column + v * LANES);
    }
  }
  reduce(&tile, &job, &p, job.weights + column_offset(&p, &tiling, job.column), tiling.panel.value);
  UNROLLED (int v = 0; v < VECTORS; ++v) {
    const uint column = job.column + v * LANES;
    const Lanes bias = load_bias(&job, &p, column);
    UNROLLED (int r = 0; r < ROWS; ++r) {
      finish_sums(&job, &p, &tiling, job.row + r, tile.rows[r].y, column, tile.sums[r][v], bias);
    }
  }
}
