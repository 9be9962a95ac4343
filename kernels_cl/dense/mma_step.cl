// The matrix step on matrix units: which sums an item owns, and how a stage is added to them.
//
// A warp multiplies OCTETS octets by PANELS panels, over every WARPS_DEEP-th slice. The weights are
// the instruction's A and the rows of x its B. Then a lane's chunk is its operand as it lies, and
// lane 4g + t ends with the neighbouring columns 4g to 4g + 3 of rows 2t and 2t + 1 of an octet.

typedef struct {
  Quad of[OCTETS][PANELS][2];  // Two columns each, as [column][row].
} Owned;

INLINE uint warp(void) { return item() / 32; }
INLINE uint warp_across(void) { return warp() % WARPS_ACROSS; }
INLINE uint warp_down(void) { return warp() / WARPS_ACROSS % WARPS_DOWN; }
INLINE uint warp_deep(void) { return WARPS_DEEP > 1 ? warp() / (WARPS_ACROSS * WARPS_DOWN) : 0; }

INLINE uint owned_octet(int o) { return warp_down() * OCTETS + o; }
INLINE uint owned_panel(int v) { return v * WARPS_ACROSS + warp_across(); }
INLINE uint owned_row(int r) { return owned_octet(r / 2) * 8 + item() % 4 * 2 + r % 2; }
INLINE uint owned_quad(int v) { return owned_panel(v) * 8 + item() % 32 / 4; }

INLINE Quad quad_of(const Owned* sums, int r, int v) {
  const PASTE(SUM, 8) both = JOIN(PASTE(SUM, 8), sums->of[r / 2][v][0], sums->of[r / 2][v][1]);
  return r % 2 == 0 ? both.even : both.odd;
}

#if SPLIT_FLOATS

// The unit truncates what it adds, a bias that would grow with the depth; so the sums are kept
// outside it, and the small terms go first. The product of the low parts is below the error of the
// split.
INLINE void multiply_octet(Quad sums[PANELS][2], WeightFragment weights[PIECES][PANELS][4],
                           PixelFragment pixels[PIECES]) {
  Quad products[2 * PANELS];
  UNROLLED(int turn = 0; turn < 4; ++turn) {
    const int piece = 1 - turn / 2, part = turn % 2;
    UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
      products[i] = mma(weights[piece][i / 2][i % 2 * 2 + part], pixels[piece], piece, part,
                        turn == 0 ? 0 : products[i]);
    }
  }
  UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
    sums[i / 2][i % 2] = fma(products[i], 1 / (SPLIT_SCALE * SPLIT_SCALE), sums[i / 2][i % 2]);
  }
}

INLINE bool are_finite(const Owned* sums) {
  float4 zeros = 0;
  UNROLLED(int i = 0; i < 2 * OCTETS * PANELS; ++i) {
    zeros = fma(sums->of[i / (2 * PANELS)][i / 2 % PANELS][i % 2], 0, zeros);
  }
  return all(zeros == 0);
}

// The sums of a lane's quad by plain multiply-adds, for where the split met an infinity or a NaN,
// or overflowed.
INLINE float4 multiply_plainly(const Job* job, const Product* p, uint row, uint quad) {
  const uint column = job->column + 4 * quad;
  if (row >= job->rows || column >= p->columns) return 0;
  const __global uint4* chunks = job->weights + column / 32 * p->panel_chunks + column % 32;
  const uint3 origin = place_of_row(p, row_of(job, row));
  float4 sums = 0;
#pragma unroll 1
  for (uint k = job->begin; k < job->end; ++k) {
    if (k / SLICE % WARPS_DEEP != warp_deep()) continue;
    const uint3 place = origin + place_of_step(p, k);
    const __global uint4* chunk = chunks + (k / 16 * 128 + k % 4 / 2 * 32 + k / 4 % 4);
    const __global float2* pairs = (const __global float2*)chunk + k % 2;
    const float x = is_inside(p, place) ? job->x[(int)place.z] : 0;
    sums = fma(x, JOIN(float4, pairs[0], pairs[128]), sums);
  }
  return sums;
}

#else

INLINE void multiply_octet(Quad sums[PANELS][2], WeightFragment weights[PIECES][PANELS][4],
                           PixelFragment pixels[PIECES]) {
  UNROLLED(int part = 0; part < 2; ++part) {
    UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
      Quad* quad = &sums[i / 2][i % 2];
      *quad = mma(weights[0][i / 2][i % 2 * 2 + part], pixels[0], 0, part, *quad);
    }
  }
}

#endif

#if !DIRECT

INLINE void multiply_stage(Owned* sums, const __local Stage* stage) {
  UNROLLED(int s = 0; s < SLICES / WARPS_DEEP; ++s) {
    const uint slice = s * WARPS_DEEP + warp_deep();
    WeightFragment weights[PIECES][PANELS][4];
    UNROLLED(int i = 0; i < 4 * PANELS; ++i) {
      const __local uint4* chunks =
          &stage->weights[owned_panel(i / 4) * PANEL_CHUNKS + slice * 128 + i % 4 * 32];
      UNROLLED(int n = 0; n < PIECES; ++n) weights[n][i / 4][i % 4] = weight_fragment(chunks, n);
    }
    UNROLLED(int o = 0; o < OCTETS; ++o) {
      const __local uint4* chunks = &stage->pixels[slice][owned_octet(o) * 32];
      PixelFragment pixels[PIECES];
      UNROLLED(int n = 0; n < PIECES; ++n) pixels[n] = pixel_fragment(chunks, swap_of(slice), n);
      multiply_octet(sums->of[o], weights, pixels);
    }
  }
}

#endif
