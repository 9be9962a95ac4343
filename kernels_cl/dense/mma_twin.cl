// What mma_ptx.cl does, in plain OpenCL, so that tests can run the form on any device. A fragment
// stays in local memory, where a lane reads what the instruction takes from the other lanes.

INLINE void copy_async(__local uint4* to, const __global void* from, bool exists) {
  *to = exists ? *(const __global uint4*)from : 0;
}

INLINE void commit_copies(void) {}
INLINE void wait_for_copies(void) {}
INLINE void prefetch_line(const __global void* at) {}

// OpenCL 1.2 does not promise that the other groups' writes are seen; on a CPU they are.
INLINE bool arrives_last(__global uint* counter, uint count) {
  return atomic_inc(counter) == count - 1 && atomic_xchg(counter, 0) == count;
}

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

typedef struct {
  const __local uint4* chunks;
  uint swap;
} Fragment;

INLINE uint4 as_operands(uint4 chunk);

INLINE Fragment pixel_fragment(const __local uint4* chunks, uint swap) {
  const Fragment fragment = {chunks, swap};
  return fragment;
}

INLINE Fragment weight_fragment(const __local uint4* chunks) { return pixel_fragment(chunks, 0); }

INLINE float4 widen_words(uint2 words) {
  if (HALVES) return vload_half4(0, (const half*)&words);
  return as_float4(convert_uint4(as_ushort4(words)) << 16);
}

// In m16n8k16, lane 4g + t holds the same four steps of rows g and g + 8 of A (in words 0 and 2,
// and 1 and 3) and of column g of B. It gets columns 2t and 2t + 1 of those two rows.
__attribute__((noinline)) float4 product_for(uint lane, Fragment a, Fragment b, int part) {
  float sums[4] = {0};
  for (uint t = 0; t < 4; ++t) {
    const uint4 rows = a.chunks[lane / 4 * 4 + t];
    for (uint i = 0; i < 4; ++i) {
      const uint4 column = as_operands(b.chunks[((lane % 4 * 2 + i % 2) * 4 + t) ^ b.swap]);
      sums[i] += dot(widen_words(i < 2 ? rows.even : rows.odd),
                     widen_words(part == 0 ? column.lo : column.hi));
    }
  }
  return vload4(0, sums);
}

INLINE float4 mma(Fragment weights, Fragment pixels, int part, float4 sums) {
  return sums + product_for(item() % 32, weights, pixels, part);
}
