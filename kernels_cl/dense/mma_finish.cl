// How the form for matrix units stores a tile. The sums go through local memory, PASSES column
// ranges in turn, so that each item ends with one chunk of columns in several rows.

#define PASS_PANELS (PANELS / PASSES)
#define PASS_QUADS (8 * TILE_PANELS / PASSES)
#define CHUNKS_ACROSS (4 * PASS_QUADS / WIDTH)
#define ROWS_PER_STORE (ITEMS / CHUNKS_ACROSS)
#define STORES ((TILE_ROWS + ROWS_PER_STORE - 1) / ROWS_PER_STORE)
#define STORES_TOGETHER (STORES % 4 == 0 ? 4 : STORES % 2 == 0 ? 2 : 1)
#define LOADS_TOGETHER (WIDTH <= 8 ? 8 : 4)

typedef struct {
  // The gap puts the stores of a warp into different banks.
  Quad sums[WARPS_DEEP][TILE_ROWS][PASS_QUADS + 1];
  bool arrived_last;
} Results;

INLINE bool has_residual(const Product* p) { return !SIBLINGS && p->has_residual; }

INLINE uint stored_chunk(void) { return item() % CHUNKS_ACROSS; }
INLINE uint stored_row(int store) { return item() / CHUNKS_ACROSS + store * ROWS_PER_STORE; }
INLINE uint stored_column(const Job* job, int pass) {
  return job->column + pass * 4 * PASS_QUADS + stored_chunk() * WIDTH;
}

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
    prefetch_line(job->residual + (int)(job->row + row) * p->residual_pitch + column);
  }
}

INLINE void put_sums(__local Results* results, const Owned* sums, const Job* job, const Product* p,
                     int pass) {
  UNROLLED(int v = 0; v < PANELS; ++v) {
    if (v / PASS_PANELS != pass) continue;
    UNROLLED(int r = 0; r < 2 * OCTETS; ++r) {
      results->sums[warp_deep()][owned_row(r)][owned_quad(v % PASS_PANELS)] = quad_of(sums, r, v);
    }
  }
#if SPLIT_FLOATS
  if (are_finite(sums)) return;
#pragma unroll 1
  for (int i = 0; i < 2 * OCTETS * PASS_PANELS; ++i) {
    const uint row = owned_row(i / PASS_PANELS), quad = owned_quad(i % PASS_PANELS);
    __local float4* at = &results->sums[warp_deep()][row][quad];
    if (!all(isfinite(*at))) *at = multiply_plainly(job, p, row, pass * PASS_QUADS + quad);
  }
#endif
}

INLINE void add_deep_warps(__local Results* results) {
  UNROLLED(int i = 0; i < STORES; ++i) {
    if (WARPS_DEEP == 1 || stored_row(i) >= TILE_ROWS) return;
    Sums sums = get_chunk(results, 0, stored_row(i));
    UNROLLED(int deep = 1; deep < WARPS_DEEP; ++deep) {
      sums += get_chunk(results, deep, stored_row(i));
    }
    set_chunk(results, stored_row(i), sums);
  }
}

// Each job of a split reduction leaves its share in global memory. The last to do so adds them all,
// in a fixed order so that results repeat. Gives whether that is this job.
INLINE bool add_shares(__local Results* results, const Job* job, const Product* p,
                       __global SUM* all_shares, __global uint* arrivals, int pass) {
  const uint part = job->number * PASSES + pass;
  const uint rows = stored_column(job, pass) < p->columns ? job->rows : 0;
  // [part][split][store][item]
  __global Sums* shares =
      (__global Sums*)(all_shares + p->shares) + (part * p->splits * STORES * ITEMS + item());
  UNROLLED(int i = 0; i < STORES; ++i) {
    if (stored_row(i) >= rows) break;
    store_share(&shares[(job->split * STORES + i) * ITEMS],
                get_chunk(results, 0, stored_row(i)));
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (item() == 0) results->arrived_last = arrives_last(arrivals + part, p->splits);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (!results->arrived_last) return false;

#pragma unroll 1
  for (int first = 0; stored_row(first) < rows; first += STORES_TOGETHER) {
    Sums sums[STORES_TOGETHER] = {0};
#pragma unroll 1
    for (uint split = 0; split < p->splits; split += LOADS_TOGETHER / STORES_TOGETHER) {
      Sums loaded[LOADS_TOGETHER];
      UNROLLED(int i = 0; i < LOADS_TOGETHER; ++i) {
        const uint store = first + i % STORES_TOGETHER, from = split + i / STORES_TOGETHER;
        const bool written = stored_row(store) < rows && from < p->splits;
        loaded[i] = written ? load_share(&shares[(from * STORES + store) * ITEMS]) : 0;
      }
      UNROLLED(int i = 0; i < LOADS_TOGETHER; ++i) sums[i % STORES_TOGETHER] += loaded[i];
    }
    UNROLLED(int i = 0; i < STORES_TOGETHER; ++i) {
      if (stored_row(first + i) < rows) set_chunk(results, stored_row(first + i), sums[i]);
    }
  }
  return true;
}

INLINE void store_any_columns(const __local Results* results, const Job* job, const Product* p,
                              uint column) {
  const int left = p->columns - column;
  const Sums bias = load_bias(job->coding, column, job->bias + column, p->has_bias, left);
#pragma unroll 1
  for (uint r = stored_row(0); r < job->rows; r += ROWS_PER_STORE) {
    const int row = job->row + r;
    const __global T* residual = job->residual + row * p->residual_pitch + column;
    Sums sums = get_chunk(results, 0, r) + bias;
    if (has_residual(p)) sums += residual_sums(residual, left);
    store_sums(job->coding, column, job->y + row * p->y_pitch + column, residual, left, sums);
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
  columns->factors = factors_at(job->coding, column);
}

// Shifts take fewer instructions than vectors of bytes.
INLINE uint4 finished_chunk(const Job* job, const Product* p, const Columns* columns, Sums sums,
                            uint4 residual) {
  uint words[4], bytes[16];
  vstore4(residual, 0, words);
  UNROLLED(int i = 0; i < 16; ++i) bytes[i] = words[i / 4] >> i % 4 * 8 & 255;
  const Lanes steps = steps_of(sums + columns->bias, columns->factors);
  vstore16(as_uint16(finished_codes(job->coding, steps, as_int16(vload16(0, bytes)))), 0, bytes);
  UNROLLED(int i = 0; i < 16; ++i) {
    words[i / 4] = (i % 4 == 0 ? 0 : words[i / 4]) | (bytes[i] & 255) << i % 4 * 8;
  }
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

INLINE void store_chunks(const __local Results* results, const Job* job, const Product* p,
                         uint column) {
  Columns columns;
  open_columns(&columns, job, p, column);
#pragma unroll 1
  for (int first = 0; stored_row(first) < job->rows; first += STORES_TOGETHER) {
    uint4 residuals[STORES_TOGETHER];
    UNROLLED(int i = 0; i < STORES_TOGETHER; ++i) {
      const int at = (job->row + stored_row(first + i)) * p->residual_pitch + column;
      const bool needed = has_residual(p) && stored_row(first + i) < job->rows;
      residuals[i] = needed ? *(const __global uint4*)(job->residual + at) : 0;
    }
    UNROLLED(int i = 0; i < STORES_TOGETHER; ++i) {
      const uint r = stored_row(first + i);
      if (r >= job->rows) break;
      const int at = (job->row + r) * p->y_pitch + column;
      *(__global uint4*)(job->y + at) =
          finished_chunk(job, p, &columns, get_chunk(results, 0, r), residuals[i]);
    }
  }
}

#if INTERLEAVES

// The columns of y are those of the residual and of the product, in turn. An item keeps to one.
INLINE void store_rows(const __local Results* results, const Job* job, const Product* p, int pass) {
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

INLINE void store_rows(const __local Results* results, const Job* job, const Product* p, int pass) {
  const uint column = stored_column(job, pass);
  if (column >= p->columns) return;
  const size_t addresses = (size_t)job->residual | (size_t)job->y;
  if (HAS_CHUNKS && column + WIDTH <= p->columns && (p->residual_pitch | p->y_pitch) % WIDTH == 0 &&
      addresses % 16 == 0 && (CODES || IS_ALIGNED(job->bias))) {
    store_chunks(results, job, p, column);
    return;
  }
  store_any_columns(results, job, p, column);
}

#endif
