// A 3x3 convolution of stride 1 by one warpgroup, which fetches each pixel once instead of nine
// times.
//
// The images are cut into strips of eight outputs across, and all strips are stacked, with the
// padding between them. A tile is OCTETS lines of that stack by 64 columns, 16 for each warp. A
// stage is one slice of the channels of the pixels that its windows cover, so each tap is the same
// stage at another offset. The weights go from global memory straight to registers.

#define PASS_LINES (PASS_ROWS / 8)

typedef union {
  Stage stages[STAGES];
  Results results;
} Memory;

INLINE void put_pair(__local Results* results, uint row, SUM first, SUM second) {
  ((__local PASTE(SUM, 2)*)results->sums[0][row])[owned_column() / 2] =
      (PASTE(SUM, 2))(first, second);
}

#if POOL == 1

INLINE void put_sums(__local Results* results, const Owned* sums, int pass) {
  UNROLLED(int line = 0; line < OCTETS; ++line) {
    if (line / PASS_LINES != pass) continue;
    const uint row = line % PASS_LINES * 8 + item() % 4 * 2;
    put_pair(results, row, sums->of[line].x, sums->of[line].z);
    put_pair(results, row + 1, sums->of[line].y, sums->of[line].w);
  }
}

#else

// The bias and the clamp keep the order of the sums, so they can follow the maximum. The first pass
// takes all.
INLINE void put_sums(__local Results* results, const Owned* sums, int pass) {
  UNROLLED(int line = 0; line < OCTETS; line += 2) {
    const Quad a = sums->of[line], b = sums->of[line + 1];
    put_pair(results, line * 2 + item() % 4, larger(larger(a.x, a.y), larger(b.x, b.y)),
             larger(larger(a.z, a.w), larger(b.z, b.w)));
  }
}

#endif

// The rows of `p` are those of the stack.
__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    const Product p, const __global T* x, const __global uint4* weights, const __global Bias* bias,
    __global RESULT* y, const __global T* residual SPLIT_PARAMETERS,
    const Strips strips CODING_PARAMETERS) {
  __local Memory memory __attribute__((aligned(128)));
  __local int pixels[TILE_ROWS];
  Job job = {x, residual, bias, weights, y, OPEN_CODING(p.low, p.high)};
  job.pixels = pixels;
  go_to_matrix(&job, &p, get_group_id(2));
  go_to_tile(&job, &p, get_group_id(0), get_group_id(1), TILE_ROWS, 32 * TILE_PANELS);
  job.number = get_group_id(2) * get_num_groups(0) + get_group_id(0);

  Owned sums = {0};
  reduce(&sums, memory.stages, pixels, &strips, &job, &p);

  job.rows = POOL == 1 ? PASS_ROWS : TILE_ROWS / (POOL * POOL);
#pragma unroll 1
  for (int pass = 0; pass < (POOL == 1 ? PASSES : 1); ++pass, job.pixels += PASS_ROWS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    put_sums(&memory.results, &sums, pass);
    barrier(CLK_LOCAL_MEM_FENCE);
    finish_pass(&memory.results, &job, &p, pass SPLIT_ARGUMENTS);
  }
}
