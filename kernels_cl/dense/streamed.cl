// The forms without barriers: each item keeps ROWS x VECTORS vectors of sums and reads its operands
// through the cache. With SLIDING, each column reads the channels of its own group, which is how a
// depthwise convolution runs; otherwise a row's columns share one element of x. A row whose tap
// lies in the padding reads the first pixel and drops it, so that no load waits for a branch.

typedef struct {
  Row rows[ROWS];
  Total sums[ROWS][VECTORS];
} Tile;

#if SLIDING

// The element at `at`, in the group of each of the job's columns.
INLINE Terms gather_groups(const Job* job, const Product* p, const __global T* at) {
  TERM values[WIDTH];
  UNROLLED (int i = 0; i < WIDTH; ++i) {
    const uint group = divide(min(job->column + i, p->columns - 1), p->filters_per_group);
    values[i] = load_term(job->coding, at, (int)(group * p->channels.value) * p->channel_stride);
  }
  return WIDE(vload)(0, values);
}

// How the elements of x that an item's columns read lie in memory.
typedef enum { ALIGNED, ADJACENT, SCATTERED } Spacing;

INLINE void slide(Tile* tile, const Job* job, const Product* p, const __global WEIGHT* weights,
                  uint panel, Spacing spacing) {
  for (uint k = job->begin; k < job->end; ++k) {
    const uint4 tap = tap_at(p, k);
    const Terms weight = load_weights(weights + k * panel);
    UNROLLED (int r = 0; r < ROWS; ++r) {
      const uint4 place = tile->rows[r].place + tap;
      const bool inside = is_inside(p, place);
      const __global T* at = job->x + (inside ? (int)place.w : 0);
      const Terms value =
          spacing == ALIGNED    ? load_terms(job->coding, at + job->column)
          : spacing == ADJACENT ? terms_of(job->coding, load_stored(at + job->column, false))
                                : gather_groups(job, p, at);
      tile->sums[r][0] = multiply_add(inside ? value : 0, weight, tile->sums[r][0]);
    }
  }
}

INLINE void reduce(Tile* tile, const Job* job, const Product* p, const __global WEIGHT* weights,
                   uint panel) {
  const bool depthwise = p->channels.value == 1 && p->filters_per_group.value == 1;
  if (!depthwise || p->channel_stride != 1 || job->column + WIDTH > p->columns) {
    slide(tile, job, p, weights, panel, SCATTERED);
  } else if (p->pixel_alignment % WIDTH == 0 && IS_ALIGNED(job->x)) {
    slide(tile, job, p, weights, panel, ALIGNED);
  } else {
    slide(tile, job, p, weights, panel, ADJACENT);
  }
}

#else

// Where each row reads the channels of one tap.
typedef struct {
  const __global T* x[ROWS];
  bool inside[ROWS];
} Pixels;

// The matrix step, for `steps` channels: DEPTH or one. All their loads are in flight together.
INLINE void multiply_steps(Tile* tile, Coding coding, const Pixels* pixels, int channel, int stride,
                           const __global WEIGHT* weights, uint panel, int steps) {
  TERM left[DEPTH][ROWS];
  Terms right[DEPTH][VECTORS];
  UNROLLED (int s = 0; s < DEPTH && s < steps; ++s) {
    UNROLLED (int v = 0; v < VECTORS; ++v) {
      right[s][v] = load_weights(weights + s * panel + v * WIDTH);
    }
    UNROLLED (int r = 0; r < ROWS; ++r) {
      left[s][r] = load_term(coding, pixels->x[r], (channel + s) * stride);
    }
  }
  UNROLLED (int s = 0; s < DEPTH && s < steps; ++s) {
    UNROLLED (int r = 0; r < ROWS; ++r) {
      const Terms factor = pixels->inside[r] ? left[s][r] : padding_term(coding);
      UNROLLED (int v = 0; v < VECTORS; ++v) {
        tile->sums[r][v] = multiply_add(factor, right[s][v], tile->sums[r][v]);
      }
    }
  }
}

INLINE void multiply_channels(Tile* tile, const Job* job, const Product* p, const Pixels* pixels,
                              int channels, const __global WEIGHT* weights, uint panel) {
  int c = 0;
  for (; DEPTH > 1 && c + DEPTH <= channels; c += DEPTH, weights += DEPTH * panel) {
    multiply_steps(tile, job->coding, pixels, c, p->channel_stride, weights, panel, DEPTH);
  }
  for (; c < channels; ++c, weights += panel) {
    multiply_steps(tile, job->coding, pixels, c, p->channel_stride, weights, panel, 1);
  }
}

// A CPU branches on each row that may lie in the padding, so it has a second loop for when none does.
INLINE void multiply_tap(Tile* tile, const Job* job, const Product* p, uint4 tap, int channels,
                         const __global WEIGHT* weights, uint panel) {
  Pixels pixels;
  bool all_inside = true;
  UNROLLED (int r = 0; r < ROWS; ++r) {
    const uint4 place = tile->rows[r].place + tap;
    pixels.inside[r] = is_inside(p, place);
    pixels.x[r] = job->x + (pixels.inside[r] ? (int)place.w : 0);
    all_inside &= pixels.inside[r];
  }
  if (ON_CPU && all_inside) {
    UNROLLED (int r = 0; r < ROWS; ++r) pixels.inside[r] = true;
    multiply_channels(tile, job, p, &pixels, channels, weights, panel);
  } else {
    multiply_channels(tile, job, p, &pixels, channels, weights, panel);
  }
}

INLINE void reduce(Tile* tile, const Job* job, const Product* p, const __global WEIGHT* weights,
                   uint panel) {
  for (uint k = job->begin; k < job->end;) {
    uint next = min((divide(k, p->channels) + 1) * p->channels.value, job->end);
    if (LONGEST_RUN > 0) next = min(next, k + LONGEST_RUN);
    multiply_tap(tile, job, p, tap_at(p, k), next - k, weights + k * panel, panel);
    flush(tile->sums);
    k = next;
  }
}

#endif

__kernel void multiply(PRODUCT_PARAMETERS CODING_PARAMETERS) {
  Job job = OPEN_JOB();
  if (!go_to_tile(&job, &p, &tiling, get_global_id(0), ROWS, VECTORS * WIDTH)) return;

  Tile tile;
  UNROLLED (int r = 0; r < ROWS; ++r) {
    tile.rows[r] = row_at(&p, job.row + r);
    UNROLLED (int v = 0; v < VECTORS; ++v) {
      tile.sums[r][v] = start_total(&job, &p, tile.rows[r].residual, job.column + v * WIDTH);
    }
  }
  reduce(&tile, &job, &p, job.weights + column_offset(&p, &tiling, job.column), tiling.panel.value);
  UNROLLED (int v = 0; v < VECTORS; ++v) {
    const uint column = job.column + v * WIDTH;
    const Sums bias = bias_at(&job, &p, column);
    UNROLLED (int r = 0; r < ROWS; ++r) {
      finish_total(&job, &p, &tiling, job.row + r, tile.rows[r], column, tile.sums[r][v], bias);
    }
  }
}
