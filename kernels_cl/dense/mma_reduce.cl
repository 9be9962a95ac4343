// The main loop of the form for matrix units. A group computes one tile, DEPTH steps of the
// reduction at a time, while STAGES - 1 further stages are on their way from global memory.

#define LEAD ((STAGES - 1) * DEPTH)

// Tiles with deep warps are for small layers, where less code is faster, and quicker to build.
#define HAS_STEADY_TURNS (WARPS_DEEP == 1)

// The stages take turns. A pointer that moves is faster than an index, for which NVIDIA's compiler
// asks the hardware for the start of local memory in every turn.
typedef struct {
  __local Stage* stage;
  uint index;
#if DIRECT
  Held held;
#endif
} Ring;

// Fetches from step `k` on, and multiplies what was fetched LEAD steps before. A `steady` turn does
// both, with whole chunks, so it has no branch to keep its instructions from overlapping.
INLINE void take_turn(Owned* sums, Ring* ring, const Loader* loader, const Job* job,
                      const Product* p, uint k, bool steady) {
  __local Stage* emptied = ring->stage;
  const bool wraps = ring->index == STAGES - 1;
  ring->stage += wraps ? 1 - STAGES : 1;
  ring->index = wraps ? 0 : ring->index + 1;

  wait_for_copies();
#if WARPGROUP && SPLIT_FLOATS
  if (steady || k >= job->begin + LEAD) {
    UNROLLED(int i = 0; i < PIXEL_LOADS; ++i) split_in_place(pixel_slot(ring->stage, i));
  }
#endif
#if WARPGROUP
  publish_stage();
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  if (steady || k < job->end) fetch(emptied, loader, job, p, k, steady || loader->whole_chunks);
  commit_copies();
  if (!steady && k < job->begin + LEAD) return;
#if DIRECT
  multiply_held(sums, ring->stage, &ring->held, job, p, k - LEAD + DEPTH);
#else
  multiply_stage(sums, ring->stage);
#endif
}

INLINE void reduce(Owned* sums, __local Stage* stages, const Loader* loader, const Job* job,
                   const Product* p) {
  Ring ring = {stages, 0};
#if DIRECT
  hold(&ring.held, job, p, job->begin);
#endif
#pragma unroll 1
  for (uint k = job->begin; k < job->end + LEAD; k += DEPTH) {
    if (HAS_STEADY_TURNS && loader->whole_chunks && k == job->begin + LEAD) {
#pragma unroll 1
      for (; k < job->end; k += DEPTH) take_turn(sums, &ring, loader, job, p, k, true);
    }
    take_turn(sums, &ring, loader, job, p, k, false);
  }
}
