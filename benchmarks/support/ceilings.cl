// The best that a device does at moving bytes and at multiplying.

__kernel void copy(TENSOR(const uint4, from), TENSOR(uint4, to), long count) {
  const long i = get_global_id(0);
  if (i < count) to[i] = from[i];
}

// 128 operations a round.
__kernel void multiply_add(TENSOR(float, to), float factor, int rounds) {
  float16 chains = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + get_global_id(0);
  float16 a = chains, b = a + 1, c = a + 2, d = a + 3;
#pragma unroll 4
  for (int round = 0; round < rounds; ++round) {
    a = fma(a, factor, factor);
    b = fma(b, factor, factor);
    c = fma(c, factor, factor);
    d = fma(d, factor, factor);
  }
  chains = a + b + c + d;
  const float8 pairs = chains.lo + chains.hi;
  if (dot(pairs.lo, pairs.hi) == 0) *to = 0;
}
