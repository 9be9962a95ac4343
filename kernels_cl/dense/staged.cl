// The form for GPUs with local memory. A group of ITEMS_DOWN x ITEMS_ACROSS items computes one
// tile, DEPTH steps of the reduction at a time: while it multiplies one stage, the next is on its
// way from global memory. Everything moves in quads of four terms.

#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
#define TILE_ROWS (ITEMS_DOWN * ROWS)
#define QUADS_ACROSS (ITEMS_ACROSS * VECTORS)
#define QUADS_DEEP (DEPTH / 4)
#define LEFT_LOADS (TILE_ROWS * QUADS_DEEP / ITEMS)
#define RIGHT_LOADS (DEPTH * QUADS_ACROSS / ITEMS)

typedef struct {
  // [step / 4][step % 4][row]. The gap puts the stores of a warp into different banks.
  Terms left[QUADS_DEEP][TILE_ROWS + 8 / QUADS_DEEP];
  Terms right[DEPTH][QUADS_ACROSS];
} Stage;

// One item's share of a stage.
typedef struct {
  Terms left[LEFT_LOADS];
  Terms right[RIGHT_LOADS];
} Share;

INLINE uint left_row(int load) {
  return get_local_id(0) / QUADS_DEEP + load * (ITEMS / QUADS_DEEP);
}
INLINE uint left_quad(void) { return get_local_id(0) % QUADS_DEEP; }
INLINE uint right_step(int load) {
  return get_local_id(0) / QUADS_ACROSS + load * (ITEMS / QUADS_ACROSS);
}
INLINE uint right_quad(void) { return get_local_id(0) % QUADS_ACROSS; }

// For an x whose quads of channels are aligned vectors.
INLINE void fetch_quads(Share* share, const Job* job, const Product* p,
                        const __local uint4* places, uint k) {
  const uint4 tap = tap_at(p, k);
  UNROLLED (int i = 0; i < LEFT_LOADS; ++i) {
    const uint4 place = places[left_row(i)] + tap;
    const bool exists = is_inside(p, place) & (k < job->end);
    share->left[i] =
        exists ? load_terms(job->coding, job->x + (int)place.w) : padding_term(job->coding);
  }
}

INLINE void fetch_elements(Share* share, const Job* job, const Product* p,
                           const __local uint4* places, uint k) {
  TERM values[LEFT_LOADS][4];
  UNROLLED (int step = 0; step < 4; ++step) {
    const uint4 tap = tap_at(p, k + step);
    UNROLLED (int i = 0; i < LEFT_LOADS; ++i) {
      const uint4 place = places[left_row(i)] + tap;
      const bool exists = is_inside(p, place) & (k + step < job->end);
      values[i][step] =
          exists ? load_term(job->coding, job->x, (int)place.w) : padding_term(job->coding);
    }
  }
  UNROLLED (int i = 0; i < LEFT_LOADS; ++i) share->left[i] = vload4(0, values[i]);
}

INLINE void fetch(Share* share, const Job* job, const Product* p, const Tiling* tiling,
                  const __local uint4* places, uint k) {
  const bool whole_quads =
      (p->channels.value * TERM_ELEMENTS | p->pixel_alignment) % (4 * TERM_ELEMENTS) == 0;
  if (whole_quads && p->channel_stride == TERM_ELEMENTS &&
      (size_t)job->x % sizeof(StoredTerms) == 0) {
    fetch_quads(share, job, p, places, k + 4 * left_quad());
  } else {
    fetch_elements(share, job, p, places, k + 4 * left_quad());
  }
  UNROLLED (int i = 0; i < RIGHT_LOADS; ++i) {
    const uint step = k + right_step(i);
    share->right[i] = step < job->end ? load_weights(job->weights + step * tiling->panel.value) : 0;
  }
}

INLINE void put(__local Stage* stage, const Share* share) {
  UNROLLED (int i = 0; i < LEFT_LOADS; ++i) {
    __local TERM* to = (__local TERM*)stage->left[left_quad()] + left_row(i);
    to[0 * TILE_ROWS] = share->left[i].s0;
    to[1 * TILE_ROWS] = share->left[i].s1;
    to[2 * TILE_ROWS] = share->left[i].s2;
    to[3 * TILE_ROWS] = share->left[i].s3;
  }
  UNROLLED (int i = 0; i < RIGHT_LOADS; ++i) {
    stage->right[right_step(i)][right_quad()] = share->right[i];
  }
}

// ---- The matrix step: which sums an item owns, and how a stage is added to them ----

// Neighbouring items pair up in both directions, so that local memory broadcasts to them.
INLINE uint item_down(void) {
  return get_local_id(0) / (2 * ITEMS_ACROSS) * 2 + get_local_id(0) % 2;
}
INLINE uint item_across(void) { return get_local_id(0) / 2 % ITEMS_ACROSS; }

INLINE uint owned_row(int r) { return (r / 4 * ITEMS_DOWN + item_down()) * 4 + r % 4; }
INLINE uint owned_quad(int v) { return v * ITEMS_ACROSS + item_across(); }

INLINE void multiply_stage(Total sums[ROWS][VECTORS], const __local Stage* stage) {
  UNROLLED (int step = 0; step < DEPTH; ++step) {
    UNROLLED (int r = 0; r < ROWS; r += 4) {
      const Terms left = stage->left[step / 4][step % 4 * (TILE_ROWS / 4) + owned_row(r) / 4];
      UNROLLED (int v = 0; v < VECTORS; ++v) {
        const Terms right = stage->right[step][owned_quad(v)];
        sums[r + 0][v] = multiply_add((Terms)left.s0, right, sums[r + 0][v]);
        sums[r + 1][v] = multiply_add((Terms)left.s1, right, sums[r + 1][v]);
        sums[r + 2][v] = multiply_add((Terms)left.s2, right, sums[r + 2][v]);
        sums[r + 3][v] = multiply_add((Terms)left.s3, right, sums[r + 3][v]);
      }
    }
  }
}

// ---- The kernel ----

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    PRODUCT_PARAMETERS CODING_PARAMETERS) {
  __local Stage stages[2];
  __local uint4 places[TILE_ROWS];
  __local int residual_rows[TILE_ROWS];
  __local int y_rows[TILE_ROWS];

  Job job = OPEN_JOB();
  go_to_tile(&job, &p, &tiling, get_group_id(0), TILE_ROWS, 4 * QUADS_ACROSS);
  job.weights +=
      column_offset(&p, &tiling, min(job.column + 4 * right_quad(), tiling.padded_columns - 4));
  for (uint r = get_local_id(0); r < TILE_ROWS; r += ITEMS) {
    const Row row = row_at(&p, job.row + r);
    places[r] = row.place;
    residual_rows[r] = row.residual;
    y_rows[r] = row.y;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  Share share;
  fetch(&share, &job, &p, &tiling, places, job.begin);
  Total sums[ROWS][VECTORS];
  UNROLLED (int r = 0; r < ROWS; ++r) {
    UNROLLED (int v = 0; v < VECTORS; ++v) {
      const uint column = job.column + 4 * owned_quad(v);
      sums[r][v] = start_total(&job, &p, residual_rows[owned_row(r)], column);
    }
  }

  for (uint k = job.begin; k < job.end; k += DEPTH) {
    __local Stage* stage = &stages[k / DEPTH % 2];
    put(stage, &share);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (k + DEPTH < job.end) fetch(&share, &job, &p, &tiling, places, k + DEPTH);
    multiply_stage(sums, stage);
    flush(sums);
  }

  UNROLLED (int v = 0; v < VECTORS; ++v) {
    const uint column = job.column + 4 * owned_quad(v);
    const Sums bias = bias_at(&job, &p, column);
    UNROLLED (int r = 0; r < ROWS; ++r) {
      const uint index = owned_row(r);
      const Row row = {(uint4)0, residual_rows[index], y_rows[index]};
      finish_total(&job, &p, &tiling, job.row + index, row, column, sums[r][v], bias);
    }
  }
}
