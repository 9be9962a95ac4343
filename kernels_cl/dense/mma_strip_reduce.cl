// The main loop of mma_strips.cl.

// Lane 4g + t of warp w has columns 16w + 2g and the next of pixels 2t and 2t + 1 of each line.
typedef struct {
  Quad of[OCTETS];  // As [column][pixel].
} Owned;

INLINE uint owned_column(void) { return item() / 4 * 2; }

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

#if SPLIT_FLOATS

#define LINES_AHEAD 1

// The weights of a line of the window are replaced as soon as they have been split.
INLINE void multiply_stages(Owned* sums, __local Stage* stages, Held held[TAPS],
                            const Loader* loader, const Job* job, const Product* p) {
  const uint end = job->end / DEPTH;
  __local Stage *emptied = stages + STAGES - 1, *stage = stages;
#pragma unroll 1
  for (uint slice = job->begin / DEPTH; slice < end; ++slice) {
    wait_for_copies();
    UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) {
      if (has_slot(i)) split_in_place(pixel_slot(stage, i));
    }
    publish_stage();
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice + STAGES - 1 < end) fetch(emptied, loader, job, slice + STAGES - 1);
    commit_copies();
    UNROLLED(int down = 0; down < TAPS; ++down) {
      Pieces pieces;
      UNROLLED(int i = 0; i < 2 * TAPS; ++i) set_pieces(&pieces, i, held->of[i / 2][i % 2]);
      hold(held, job, p, (down + 1) % TAPS, min(slice + (down + 1) / TAPS, end - 1));
      multiply_pieces(sums->of, &pieces, stage->chunks, down * LINE);
    }
    emptied = stage;
    stage = stage == stages + STAGES - 1 ? stages : stage + 1;
  }
}

INLINE void redo_unless_finite(Owned* sums, const Strips* strips, const Job* job, const Product* p) {
  Quad zeros = 0;
  UNROLLED(int i = 0; i < OCTETS; ++i) zeros = fma(sums->of[i], 0, zeros);
  if (all(zeros == 0)) return;
  const uint column = job->column + owned_column();
#pragma unroll 1
  for (uint i = 0; i < job->rows / 4; ++i) {
    const uint3 origin = window_corner(strips, p, job->row / 8 + i / 2, item() % 4 * 2 + i % 2);
    const float4 four = multiply_plainly(job, p, origin, column / 4 * 4, 0);
    const float2 own = column % 4 == 0 ? four.lo : four.hi;
    // An index that varies would put the sums on the stack.
    UNROLLED(int line = 0; line < OCTETS; ++line) {
      if (i == 2 * line) sums->of[line].even = own;
      if (i == 2 * line + 1) sums->of[line].odd = own;
    }
  }
}

#else

#define LINES_AHEAD (TAPS - 1)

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
INLINE void multiply_stages(Owned* sums, __local Stage* stages, Held held[TAPS],
                            const Loader* loader, const Job* job, const Product* p) {
  const uint end = job->end / DEPTH;
  wait_for_copies();
  publish_stage();

  __local Stage *emptied = stages + STAGES - 1, *stage = stages;
  uint slice = job->begin / DEPTH;
  settle(sums);
#pragma unroll 1
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    start_products(sums, stage, &held[0], 0);
    wait_for_older_products();
    hold(&held[TAPS - 1], job, p, TAPS - 1, slice);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice + STAGES - 1 < end) fetch(emptied, loader, job, slice + STAGES - 1);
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

#endif

INLINE void reduce(Owned* sums, __local Stage* stages, __local int* pixels, const Strips* strips,
                   const Job* job, const Product* p) {
  const uint begin = job->begin / DEPTH, end = job->end / DEPTH;
  Held held[TAPS];
  UNROLLED(int down = 0; down < LINES_AHEAD; ++down) hold(&held[down], job, p, down, begin);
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
  multiply_stages(sums, stages, held, &loader, job, p);
#if SPLIT_FLOATS
  redo_unless_finite(sums, strips, job, p);
#endif
}
