// What float32 needs on matrix units besides the split of mma_operands.cl.
//
// The units truncate what they add, a bias that would grow with the depth. So the sums are kept
// outside them, and the small terms go first. The product of the low pieces is below the error of
// the split.

// The pieces that are multiplied in each turn.
#define TURNS 3
INLINE int weight_piece(int turn) { return turn == 0; }
INLINE int pixel_piece(int turn) { return turn == 1; }

INLINE Quad add_products(Quad sums, Quad products) {
  return fma(products, 1 / (SPLIT_SCALE * SPLIT_SCALE), sums);
}

// Which step of the weights is the job's `k`-th. In STRIPS a stage has all taps of some channels.
INLINE uint step_at(const Product* p, uint k) {
  return STRIPS ? k % DEPTH / SLICE * p->channels.value + k / DEPTH * SLICE + k % SLICE : k;
}

// The sums of four columns by plain multiply-adds, for where the split met an infinity or a NaN, or
// overflowed. They are those of the warps at this `deep`, for the row at the place `origin`.
INLINE float4 multiply_plainly(const Job* job, const Product* p, uint3 origin, uint column,
                               uint deep) {
  if (column >= p->columns) return 0;
  const __global uint4* chunks = job->weights + column / 32 * p->panel_chunks + column % 32;
  float4 sums = 0;
#pragma unroll 1
  for (uint i = job->begin; i < job->end; ++i) {
    if (i / SLICE % WARPS_DEEP != deep) continue;
    const uint k = step_at(p, i);
    const uint lane = WARPGROUP ? k % 4 : k / 4 % 4, word = WARPGROUP ? k / 4 % 4 : k % 4;
    const __global uint4* chunk = chunks + (k / 16 * 128 + word / 2 * 32 + lane);
    const __global float2* pairs = (const __global float2*)chunk + word % 2;
    const uint3 place = origin + place_of_step(p, k);
    const float x = is_inside(p, place) ? job->x[(int)place.z] : 0;
    sums = fma(x, JOIN(float4, pairs[0], pairs[128]), sums);
  }
  return sums;
}

#if WARPGROUP

// A warpgroup reads x from local memory, so there each item splits the chunks that it fetched.
INLINE void split_in_place(__local uint4* chunk) {
  const uint4 whole = *chunk;
  UNROLLED(int piece = 0; piece < PIECES; ++piece) {
    chunk[piece * PIECE_CHUNKS] = operands_of(whole, piece);
  }
}

// The fragments of 16 columns that are multiplied together: a line of taps, or a stage.
#define TAP_FRAGMENTS (STRIPS ? 2 : 2 * DEPTH / SLICE)
#define FRAGMENTS (STRIPS ? 6 : TAP_FRAGMENTS)

typedef struct {
  WeightFragment of[PIECES][FRAGMENTS];
} Pieces;

INLINE void set_pieces(Pieces* pieces, int fragment, WeightFragment whole) {
  UNROLLED(int n = 0; n < PIECES; ++n) pieces->of[n][fragment] = piece_of(whole, n);
}

// It waits for the products, during which another group of the compute unit can split.
INLINE void multiply_pieces(Quad sums[OCTETS], const Pieces* pieces, const __local uint4* stage,
                            uint first) {
  Quad products[OCTETS];
  UNROLLED(int o = 0; o < OCTETS; ++o) products[o] = settled(0);
  open_group_products();
  UNROLLED(int turn = 0; turn < TURNS; ++turn) {
    UNROLLED(int i = 0; i < FRAGMENTS; ++i) {
      const uint rows = pixel_piece(turn) * PIECE_CHUNKS + first + i / TAP_FRAGMENTS;
      group_mma(pieces->of[weight_piece(turn)][i], stage, rows, i % TAP_FRAGMENTS, products);
    }
  }
  close_group_products();
  wait_for_products();
  UNROLLED(int o = 0; o < OCTETS; ++o) sums[o] = add_products(sums[o], settled(products[o]));
}

#endif
