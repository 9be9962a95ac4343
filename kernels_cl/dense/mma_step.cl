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

INLINE void multiply_octet(Quad sums[PANELS][2], WeightFragment weights[PIECES][PANELS][4],
                           PixelFragment pixels[PIECES]) {
  Quad products[2 * PANELS] = {0};
  UNROLLED(int step = 0; step < 2 * TURNS; ++step) {
    const int turn = step / 2, part = step % 2;
    UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
      products[i] = mma(weights[weight_piece(turn)][i / 2][i % 2 * 2 + part],
                        pixels[pixel_piece(turn)], part, products[i]);
    }
  }
  UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
    sums[i / 2][i % 2] = add_products(sums[i / 2][i % 2], products[i]);
  }
}

INLINE bool are_finite(const Owned* sums) {
  float4 zeros = 0;
  UNROLLED(int i = 0; i < 2 * OCTETS * PANELS; ++i) {
    zeros = fma(sums->of[i / (2 * PANELS)][i / 2 % PANELS][i % 2], 0, zeros);
  }
  return all(zeros == 0);
}

INLINE float4 plain_quad(const Job* job, const Product* p, uint row, uint quad) {
  if (row >= job->rows) return 0;
  return multiply_plainly(job, p, place_of_row(p, row_of(job, row)), job->column + 4 * quad,
                          warp_deep());
}

#else

INLINE void multiply_parts(Quad sums[PANELS][2], WeightFragment weights[PIECES][PANELS][4],
                           PixelFragment pixels[PIECES], int parts) {
  UNROLLED(int part = 0; part < parts; ++part) {
    UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
      Quad* quad = &sums[i / 2][i % 2];
      *quad = mma(weights[0][i / 2][i % 2 * 2 + part], pixels[0], part, *quad);
    }
  }
}

#define PARTS (FIRST_PARTS ? 1 : 2)
#define multiply_octet(sums, weights, pixels) multiply_parts(sums, weights, pixels, PARTS)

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
