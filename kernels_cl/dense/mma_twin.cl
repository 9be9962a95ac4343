// What mma_ptx.cl and mma_warpgroup_ptx.cl do, in plain OpenCL, so that tests can run the form on
// any device. A fragment stays in memory, where a lane reads what the instruction takes from the
// other lanes.

// PoCL 3.1 miscompiles barriers under a condition, even one that a whole group shares.
#define MAY_SKIP_BARRIERS 0

INLINE void copy_async(__local uint4* to, const __global void* from, bool exists) {
  *to = exists ? *(const __global uint4*)from : 0;
}

INLINE void copy_piece_async(__local void* to, const __global void* from, bool exists) {
  for (int i = 0; i < COPY_BYTES / 4; ++i) {
    ((__local uint*)to)[i] = exists ? ((const __global uint*)from)[i] : 0;
  }
}

INLINE uint load_bits(const __global T* from, int offset, bool exists, uint otherwise) {
  return exists ? ((const __global BITS*)from)[offset] : otherwise;
}

INLINE void commit_copies(void) {}
INLINE void wait_for_copies(void) {}
INLINE void prefetch_line(const __global void* at) {}

INLINE float larger(float a, float b) { return isnan(b) ? b : AT_LEAST(a, b); }

INLINE float clamped(float value, float low, float high) {
  return AT_MOST(AT_LEAST(value, low), high);
}

INLINE uint bfloat_pair(float2 values) {
  return to_bfloat16(values.x) | (uint)to_bfloat16(values.y) << 16;
}

INLINE uint half_pair(float2 values) {
  uint pair;
  vstore_half2_rte(values, 0, (half*)&pair);
  return pair;
}

INLINE uint clamped_pair(float2 values, float low, float high) {
  return pair_of((float2)(clamped(values.x, low, high), clamped(values.y, low, high)));
}

typedef struct {
  const __local uint4* chunks;
  uint swap;
  int piece;
} PixelFragment;

typedef struct {
  const WEIGHT_SPACE uint4* chunks;
  int piece;
} WeightFragment;

INLINE PixelFragment pixel_fragment(const __local uint4* chunks, uint swap, int piece) {
  const PixelFragment fragment = {chunks, swap, piece};
  return fragment;
}

INLINE WeightFragment weight_fragment(const WEIGHT_SPACE uint4* chunks, int piece) {
  const WeightFragment fragment = {chunks, piece};
  return fragment;
}

#if CODES
INLINE uint permuted(uint low, uint high, uint selector) {
  const uint4 shifts = ((uint4)selector >> (uint4)(0, 4, 8, 12) & 7) * 8;
  const uint4 bytes = convert_uint4((ulong4)upsample(high, low) >> convert_ulong4(shifts)) & 255;
  return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

INLINE uint saturated_bytes(float4 steps) { return as_uint(convert_uchar4_sat_rte(steps)); }

INLINE uint2 larger_bytes(uint2 a, uint2 b) { return as_uint2(max(as_ushort4(a), as_ushort4(b))); }

// Four signed bytes by four codes.
INLINE uint add_dot(uint weights, uint codes, uint sum) {
  return sum + dot_of_bytes(weights, codes ^ TO_SIGNED) - dot_of_bytes(weights, TO_SIGNED);
}
#endif

// The sum of the products of the elements in two words of the weights, `a`, and of x.
INLINE SUM dot_of_words(uint2 a, uint2 b) {
#if CODES
  return add_dot(a.x, b.x, add_dot(a.y, b.y, 0));
#elif HALVES
  return dot(vload_half4(0, (const half*)&a), vload_half4(0, (const half*)&b));
#elif SPLIT_FLOATS
  return dot(as_float2(a & 0xffffe000), as_float2(b & 0xffffe000));
#else
  return dot(as_float4(convert_uint4(as_ushort4(a)) << 16),
             as_float4(convert_uint4(as_ushort4(b)) << 16));
#endif
}

// Lane 4g + t holds the same steps of rows g and g + 8 of A (in words 0 and 2, and 1 and 3) and of
// column g of B. It gets columns 2t and 2t + 1 of those two rows.
__attribute__((noinline)) Quad product_for(uint lane, WeightFragment a, PixelFragment b, int part) {
  Quad sums = 0;
  for (uint t = 0; t < 4; ++t) {
    const uint4 rows = operands_of(a.chunks[lane / 4 * 4 + t], a.piece);
    const uint4 first = operands_of(b.chunks[(lane % 4 * 8 + t) ^ b.swap], b.piece);
    const uint4 second = operands_of(b.chunks[(lane % 4 * 8 + 4 + t) ^ b.swap], b.piece);
    const uint2 left = part == 0 ? first.lo : first.hi, right = part == 0 ? second.lo : second.hi;
    sums += (Quad)(dot_of_words(rows.even, left), dot_of_words(rows.even, right),
                   dot_of_words(rows.odd, left), dot_of_words(rows.odd, right));
  }
  return sums;
}

INLINE Quad mma(WeightFragment weights, PixelFragment pixels, int part, Quad sums) {
  return sums + product_for(item() % 32, weights, pixels, part);
}

INLINE void publish_stage(void) {}
INLINE void open_group_products(void) {}
INLINE void close_group_products(void) {}
INLINE void wait_for_older_products(void) {}
INLINE void wait_for_products(void) {}
INLINE Quad settled(Quad sums) { return sums; }

INLINE WeightFragment piece_of(WeightFragment whole, int piece) {
  return weight_fragment(whole.chunks, piece);
}

// Here lane 4g + t holds word t of two neighbouring chunks of A's rows.
__attribute__((noinline)) Quad group_product_for(uint lane, WeightFragment a,
                                                 const __local uint* pixels, int step, uint octet) {
  SUM sums[4] = {0};
  for (uint i = 0; i < 8; ++i) {
    const uint t = i / 2, row = octet * 8 + lane % 4 * 2 + i % 2;
    const uint4 rows = operands_of(a.chunks[lane / 4 * 4 + t], a.piece);
    const uint2 words = (uint2)(pixels[group_place(row, 2 * step) * 4 + t],
                                pixels[group_place(row, 2 * step + 1) * 4 + t]);
    sums[i % 2] += dot_of_words(rows.even, words);
    sums[2 + i % 2] += dot_of_words(rows.odd, words);
  }
  return vload4(0, sums);
}

INLINE void group_mma(WeightFragment weights, const __local uint4* stage, uint first, int step,
                      Quad sums[OCTETS]) {
  const __local uint* pixels = (const __local uint*)(stage + first);
  for (int o = 0; o < OCTETS; ++o) {
    sums[o] += group_product_for(item() % 32, weights, pixels, step, o);
  }
}
