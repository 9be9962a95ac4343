// The matrix step on matrix units: which sums an item owns, and how a stage is added to them.
//
// A warp multiplies OCTETS octets by PANELS panels, over every WARPS_DEEP-th slice. The weights are
// the instruction's A and the rows of x its B. Then a lane's chunk is its operand as it lies, and
// lane 4g + t ends with the neighbouring columns 4g to 4g + 3 of rows 2t and 2t + 1 of an octet.

typedef struct {
  float4 of[OCTETS][PANELS][2];  // Two columns each, as [column][row].
} Sums;

INLINE uint warp(void) { return item() / 32; }
INLINE uint warp_across(void) { return warp() % WARPS_ACROSS; }
INLINE uint warp_down(void) { return warp() / WARPS_ACROSS % WARPS_DOWN; }
INLINE uint warp_deep(void) { return WARPS_DEEP > 1 ? warp() / (WARPS_ACROSS * WARPS_DOWN) : 0; }

INLINE uint owned_octet(int o) { return warp_down() * OCTETS + o; }
INLINE uint owned_panel(int v) { return v * WARPS_ACROSS + warp_across(); }
INLINE uint owned_row(int r) { return owned_octet(r / 2) * 8 + item() % 4 * 2 + r % 2; }
INLINE uint owned_quad(int v) { return owned_panel(v) * 8 + item() % 32 / 4; }

INLINE float4 quad_of(const Sums* sums, int r, int v) {
  const float8 both = (float8)(sums->of[r / 2][v][0], sums->of[r / 2][v][1]);
  return r % 2 == 0 ? both.even : both.odd;
}

#if SPLIT_FLOATS

// A float is the sum of a high and a low bfloat16, to 16 bits or more. Both operands are first
// multiplied by SPLIT_SCALE, so that the low part of the smallest normal float does not underflow.
INLINE float2 widen_pair(uint pair) { return as_float2((uint2)(pair << 16, pair & 0xffff0000)); }

INLINE uint4 as_operands(uint4 chunk) {
  const float4 x = as_float4(chunk) * SPLIT_SCALE;
  const uint2 high = (uint2)(bfloat_pair(x.lo), bfloat_pair(x.hi));
  return (uint4)(high, bfloat_pair(x.lo - widen_pair(high.x)),
                 bfloat_pair(x.hi - widen_pair(high.y)));
}

// The unit truncates what it adds, a bias that would grow with the depth; so the sums are kept
// outside it. The product of the low parts is below the error of the split.
INLINE void multiply_octet(float4 sums[PANELS][2], Fragment weights[PANELS][4], Fragment pixels) {
  float4 products[2 * PANELS];
  UNROLLED(int term = 0; term < 3; ++term) {
    UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
      products[i] = mma(weights[i / 2][i % 2 * 2 + (term == 0)], pixels, term == 1,
                        term == 0 ? 0 : products[i]);
    }
  }
  UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
    sums[i / 2][i % 2] = fma(products[i], 1 / (SPLIT_SCALE * SPLIT_SCALE), sums[i / 2][i % 2]);
  }
}

// The sums of a lane's quad by plain multiply-adds, for where the split met an infinity or a NaN,
// or overflowed. The weights are finite.
INLINE float4 multiply_plainly(const Job* job, const Product* p, uint row, uint quad) {
  const uint column = job->column + 4 * quad;
  if (row >= job->rows || column >= p->columns) return 0;
  const __global uint4* chunks = job->weights + column / 32 * p->panel_chunks + column % 32;
  const uint3 origin = place_of_row(p, job->row + row);
  float4 sums = 0;
#pragma unroll 1
  for (uint k = job->begin; k < job->end; ++k) {
    const uint3 place = origin + place_of_step(p, k);
    if (k / SLICE % WARPS_DEEP != warp_deep() || !is_inside(p, place)) continue;
    const __global ushort* at = (const __global ushort*)&chunks[k / 16 * 128 + k / 4 % 4];
    at += k / 2 % 2 * 4 + k % 2;
    const uint4 high = (uint4)(at[0], at[2], at[512], at[514]) << 16;
    const uint4 low = (uint4)(at[256], at[258], at[768], at[770]) << 16;
    sums = fma(job->x[(int)place.z], (as_float4(high) + as_float4(low)) * (1 / SPLIT_SCALE), sums);
  }
  return sums;
}

#else

INLINE uint4 as_operands(uint4 chunk) { return chunk; }

INLINE void multiply_octet(float4 sums[PANELS][2], Fragment weights[PANELS][4], Fragment pixels) {
  UNROLLED(int part = 0; part < 2; ++part) {
    UNROLLED(int i = 0; i < 2 * PANELS; ++i) {
      sums[i / 2][i % 2] = mma(weights[i / 2][i % 2 * 2 + part], pixels, part, sums[i / 2][i % 2]);
    }
  }
}

#endif

INLINE void multiply_stage(Sums* sums, const __local Stage* stage) {
  UNROLLED(int s = 0; s < SLICES / WARPS_DEEP; ++s) {
    const uint slice = s * WARPS_DEEP + warp_deep();
    Fragment weights[PANELS][4];
    UNROLLED(int i = 0; i < 4 * PANELS; ++i) {
      weights[i / 4][i % 4] = weight_fragment(
          &stage->weights[owned_panel(i / 4) * PANEL_CHUNKS + slice * 128 + i % 4 * 32]);
    }
    UNROLLED(int o = 0; o < OCTETS; ++o) {
      multiply_octet(sums->of[o], weights,
                     pixel_fragment(&stage->pixels[slice][owned_octet(o) * 32], swap_of(slice)));
    }
  }
}
