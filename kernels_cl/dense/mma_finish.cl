// How the form for matrix units stores a tile where mma_owned.cl cannot. The sums go through local memory, PASSES column
// ranges in turn, so that each item ends with one chunk of columns in several rows. The passes of
// STRIPS are row ranges instead.

#define PASS_ROWS (STRIPS ? TILE_ROWS / PASSES : TILE_ROWS)
#define PASS_PANELS (PANELS / PASSES)
#define PASS_QUADS (STRIPS ? 8 * TILE_PANELS : 8 * TILE_PANELS / PASSES)
#define CHUNKS_ACROSS (4 * PASS_QUADS / WIDTH)
#define ROWS_PER_STORE (ITEMS / CHUNKS_ACROSS)
#define STORES ((PASS_ROWS + ROWS_PER_STORE - 1) / ROWS_PER_STORE)
#define STORES_TOGETHER (STRIPS ? STORES : STORES % 4 == 0 ? 4 : STORES % 2 == 0 ? 2 : 1)

// After a split, any group may end with any pair of neighbouring columns (mma_shares.cl). A set of
// an item's pairs has a bit for each pair of each of its stores.
#define PAIRS (WIDTH / 2)
#define WHOLE_CHUNK ((1U << PAIRS) - 1)
#if STORES * PAIRS > 32
#error The tile needs more passes.
#endif

typedef struct {
  // The gap puts the stores of a warp into different banks.
  Quad sums[WARPS_DEEP][PASS_ROWS][PASS_QUADS + 1];
} Results;

INLINE bool has_residual(const Product* p) { return !SIBLINGS && p->has_residual; }

INLINE uint stored_chunk(void) { return item() % CHUNKS_ACROSS; }
INLINE uint stored_row(int store) { return item() / CHUNKS_ACROSS + store * ROWS_PER_STORE; }
INLINE uint stored_column(const Job* job, int pass) {
  return job->column + (STRIPS ? 0 : pass * 4 * PASS_QUADS) + stored_chunk() * WIDTH;
}
INLINE uint pairs_of(uint set, int store) { return set >> store * PAIRS & WHOLE_CHUNK; }

INLINE Sums get_chunk(const __local Results* results, int deep, uint row) {
  const __local Quad* at = &results->sums[deep][row][stored_chunk() * (WIDTH / 4)];
#if WIDTH == 4
  return at[0];
#elif WIDTH == 8
  return JOIN(Sums, at[0], at[1]);
#else
  const uint8 low = JOIN(uint8, at[0], at[1]), high = JOIN(uint8, at[2], at[3]);
  return JOIN(Sums, low, high);
#endif
}

INLINE void set_chunk(__local Results* results, uint row, Sums sums) {
  __local Quad* at = &results->sums[0][row][stored_chunk() * (WIDTH / 4)];
  at[0] = sums.s0123;
#if WIDTH >= 8
  at[1] = sums.s4567;
#endif
#if WIDTH == 16
  at[2] = (Quad)(sums.s8, sums.s9, sums.sa, sums.sb);  // Oclgrind mistakes the swizzle.
  at[3] = sums.scdef;
#endif
}

// DIRECT weights are loaded too late for the latency of the device's memory. So the groups that
// share some panels start by bringing them into the cache, a part each.
INLINE void prefetch_weights(const Job* job, const Product* p) {
  if (!DIRECT) return;
  const uint first = (job->row / TILE_ROWS * p->splits + job->split) * p->prefetched;
  const uint end = min(first + p->prefetched, p->panel_chunks);
#pragma unroll 1
  for (uint chunk = first + item() * 8; chunk < end; chunk += ITEMS * 8) {
    UNROLLED(int i = 0; i < TILE_PANELS; ++i) {
      const uint panel = min(job->column / 32 + i, p->panels - 1);
      prefetch_line(job->weights + (panel * p->panel_chunks + chunk));
    }
  }
}

// Brings what the end of the job reads into the cache while it multiplies.
INLINE void prefetch_epilogue(const Job* job, const Product* p) {
  const uint in_tile = item() * (128 / sizeof(Bias));
  if (p->has_bias && in_tile < min(p->columns - job->column, 32U * TILE_PANELS)) {
    prefetch_line(job->bias + job->column + in_tile);
  }
  const uint lines = (TILE_PANELS * 32 * sizeof(T) + 127) / 128;
  const uint column = job->column + item() % lines * (128 / sizeof(T));
  if (!has_residual(p) || column >= p->columns || job->split != 0) return;
#pragma unroll 1
  for (uint row = item() / lines; row < job->rows; row += ITEMS / lines) {
    if (!has_row(job, row)) continue;
    prefetch_line(job->residual + (int)row_of(job, row) * p->residual_pitch + column);
  }
}

INLINE void add_deep_warps(__local Results* results) {
  UNROLLED(int i = 0; i < STORES; ++i) {
    if (WARPS_DEEP == 1 || stored_row(i) >= PASS_ROWS) return;
    Sums sums = get_chunk(results, 0, stored_row(i));
    UNROLLED(int deep = 1; deep < WARPS_DEEP; ++deep) {
      sums += get_chunk(results, deep, stored_row(i));
    }
    set_chunk(results, stored_row(i), sums);
  }
}

INLINE bool is_due_whole(const Job* job, uint due, int store) {
  return has_row(job, stored_row(store)) & (!MAY_SPLIT || pairs_of(due, store) == WHOLE_CHUNK);
}

// Only a split leaves parts, and then only of rows that exist.
INLINE bool is_due_in_part(uint due, int store) {
  return MAY_SPLIT && pairs_of(due, store) != 0 && pairs_of(due, store) != WHOLE_CHUNK;
}

// `sums` include the bias.
INLINE void store_any_chunk(const Job* job, const Product* p, int row, uint column, int left,
                            Sums sums) {
  const __global T* residual = job->residual + row * p->residual_pitch + column;
  if (has_residual(p)) sums += residual_sums(residual, left);
  store_sums(job->coding, column, job->y + row * p->y_pitch + column, residual, left, sums);
}

INLINE void store_singly(const __local Results* results, const Job* job, const Product* p, uint r,
                         uint first, uint pairs) {
#pragma unroll 1
  for (uint column = first; column < min(first + WIDTH, p->columns); ++column) {
    const uint lane = column % WIDTH;
    if ((pairs >> lane / 2 & 1) == 0) continue;
    const SUM sum = ((const __local SUM*)results->sums[0][r])[stored_chunk() * WIDTH + lane];
    const Sums bias = load_bias(job->coding, column, job->bias + column, p->has_bias, 1);
    store_any_chunk(job, p, row_of(job, r), column, 1, sum + bias);
  }
}

INLINE void store_any_columns(const __local Results* results, const Job* job, const Product* p,
                              uint column, uint due) {
  const int left = p->columns - column;
  const Sums bias = load_bias(job->coding, column, job->bias + column, p->has_bias, left);
#pragma unroll 1
  for (int i = 0; stored_row(i) < job->rows; ++i) {
    const uint r = stored_row(i);
    if (is_due_whole(job, due, i)) {
      store_any_chunk(job, p, row_of(job, r), column, left, get_chunk(results, 0, r) + bias);
    } else if (is_due_in_part(due, i)) {
      store_singly(results, job, p, r, column, pairs_of(due, i));
    }
  }
}

// Whole, aligned chunks have a quicker way. An item keeps what it needs of its columns.
#if CODES

#define HAS_CHUNKS GIVES_CODES

typedef struct {
  Sums bias;
  Lanes factors;
} Columns;

INLINE void open_columns(Columns* columns, const Job* job, const Product* p, uint column) {
  columns->bias = load_bias(job->coding, column, job->bias + column, p->has_bias, WIDTH);
  columns->factors = factors_at(job->coding, column, WIDTH);
}

INLINE uint4 finished_chunk(const Job* job, const Product* p, const Columns* columns, Sums sums,
                            uint4 residual) {
  uint words[4], bytes[16];
  vstore4(residual, 0, words);
  UNROLLED(int i = 0; i < 16; ++i) bytes[i] = permuted(words[i / 4], 0, 0x4440 + i % 4);
  const Lanes steps = steps_of(sums + columns->bias, columns->factors);
  if (job->coding.rules.only_saturates) {
    float each[16];
    vstore16(steps, 0, each);
    UNROLLED(int i = 0; i < 4; ++i) words[i] = saturated_bytes(vload4(i, each));
    return vload4(0, words) ^ least_codes(job->coding);
  }
  vstore16(as_uint16(finished_codes(job->coding, steps, as_int16(vload16(0, bytes)))), 0, bytes);
  UNROLLED(int i = 0; i < 4; ++i) words[i] = lowest_bytes(vload4(i, bytes));
  return vload4(0, words);
}

#else

#define HAS_CHUNKS 1

typedef struct {
  Sums bias;
} Columns;

INLINE void open_columns(Columns* columns, const Job* job, const Product* p, uint column) {
  columns->bias = p->has_bias ? load_whole_bias(job->bias + column, true) : 0;
}

INLINE uint4 activated_chunk(Coding coding, Lanes sums) {
  const Lanes v = activate(sums);
#define CLAMPED(i) clamped(v.s##i, coding.low, coding.high)
#if WIDTH == 4
  return as_uint4((float4)(CLAMPED(0), CLAMPED(1), CLAMPED(2), CLAMPED(3)));
#else
#define PAIR(i, j) pair_of((float2)(CLAMPED(i), CLAMPED(j)))
  return (uint4)(PAIR(0, 1), PAIR(2, 3), PAIR(4, 5), PAIR(6, 7));
#endif
}

INLINE uint4 finished_chunk(const Job* job, const Product* p, const Columns* columns, Sums sums,
                            uint4 residual) {
  sums += columns->bias;
  if (has_residual(p)) sums += WIDEN(PASTE(as_, WIDE(T))(residual));
  return activated_chunk(job->coding, sums);
}

#endif

INLINE void store_pairs(__global RESULT* y, uint4 chunk, uint pairs) {
  uint words[4];
  vstore4(chunk, 0, words);
#if CODES
  UNROLLED(int i = 0; i < PAIRS; ++i) {
    if (pairs >> i & 1) ((__global ushort*)y)[i] = words[i / 2] >> i % 2 * 16;
  }
#else
  UNROLLED(int i = 0; i < 4; ++i) {
    if (pairs >> i * PAIRS / 4 & 1) ((__global uint*)y)[i] = words[i];
  }
#endif
}

INLINE uint4 residual_chunk(const Job* job, const Product* p, uint r, uint column, bool is_due) {
  const int at = row_of(job, r) * p->residual_pitch + column;
  return has_residual(p) & is_due ? *(const __global uint4*)(job->residual + at) : 0;
}

INLINE void store_chunks(const __local Results* results, const Job* job, const Product* p,
                         uint column, uint due) {
  Columns columns;
  open_columns(&columns, job, p, column);
#pragma unroll 1
  for (int first = 0; stored_row(first) < job->rows; first += STORES_TOGETHER) {
    uint4 residuals[STORES_TOGETHER];
    UNROLLED(int i = 0; i < STORES_TOGETHER; ++i) {
      residuals[i] =
          residual_chunk(job, p, stored_row(first + i), column, is_due_whole(job, due, first + i));
    }
    UNROLLED(int i = 0; i < STORES_TOGETHER; ++i) {
      const uint r = stored_row(first + i);
      if (!is_due_whole(job, due, first + i)) continue;
      const int at = row_of(job, r) * p->y_pitch + column;
      *(__global uint4*)(job->y + at) =
          finished_chunk(job, p, &columns, get_chunk(results, 0, r), residuals[i]);
    }
  }
  if (due == UINT_MAX) return;
#pragma unroll 1
  for (int i = 0; i < STORES; ++i) {
    if (!is_due_in_part(due, i)) continue;
    const uint r = stored_row(i);
    const uint4 chunk = finished_chunk(job, p, &columns, get_chunk(results, 0, r),
                                       residual_chunk(job, p, r, column, true));
    store_pairs(job->y + (int)(row_of(job, r) * p->y_pitch + column), chunk, pairs_of(due, i));
  }
}

#if INTERLEAVES

// The columns of y are those of the residual and of the product, in turn. An item keeps to one.
INLINE void store_rows(const __local Results* results, const Job* job, const Product* p, int pass,
                       uint due) {
  const uint in_pass = item() % (4 * PASS_QUADS), step = ITEMS / (4 * PASS_QUADS);
  const uint column = job->column + pass * 4 * PASS_QUADS + in_pass;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (column >= p->columns) return;
  const float bias = load_bias(job->coding, column, job->bias + column, p->has_bias, 1).s0;
#pragma unroll 1
  for (uint first = item() / (4 * PASS_QUADS); first < job->rows; first += WIDTH * step) {
    T partners[WIDTH], own[WIDTH];
    float sums[WIDTH];
    UNROLLED(int i = 0; i < WIDTH; ++i) {
      const uint r = min(first + i * step, job->rows - 1);
      partners[i] = job->residual[(int)(job->row + r) * p->residual_pitch + column];
      sums[i] = ((const __local float*)results->sums[0][r])[in_pass] + bias;
    }
    WIDE(vstore)(PASTE(as_, WIDE(T))(activated_chunk(job->coding, WIDE(vload)(0, sums))), 0, own);
    UNROLLED(int i = 0; i < WIDTH; ++i) {
      if (first + i * step >= job->rows) break;
      __global T* y = job->y + ((int)(job->row + first + i * step) * p->y_pitch + 2 * column);
      y[0] = partners[i];
      y[1] = own[i];
    }
  }
}

#else

INLINE void store_rows(const __local Results* results, const Job* job, const Product* p, int pass,
                       uint due) {
  const uint column = stored_column(job, pass);
  if (column >= p->columns || due == 0) return;
  const size_t addresses = (size_t)job->residual | (size_t)job->y;
  if (HAS_CHUNKS && column + WIDTH <= p->columns && (p->residual_pitch | p->y_pitch) % WIDTH == 0 &&
      addresses % 16 == 0 && (CODES || IS_ALIGNED(job->bias))) {
    store_chunks(results, job, p, column, due);
    return;
  }
  store_any_columns(results, job, p, column, due);
}

#endif
