// Response normalisation of a dense [outer, channels, inner] tensor of type T; an element an item.

__kernel void lrn(TENSOR(const T, in), TENSOR(T, out), uint count, uint channels, uint inner,
                  uint below, uint above, float weight, float bias, float exponent) {
  const uint at = get_global_id(0);
  if (at >= count) return;
  OPEN(in);
  OPEN(out);
  const uint channel = (inner == 1 ? at : at / inner) % channels;
  const uint last = at + min(above, channels - 1 - channel) * inner;
  float sum = 0;
  for (uint tap = at - min(below, channel) * inner; tap <= last; tap += inner) {
    const float x = LOAD_T(in, tap);
    sum = fma(x, x, sum);
  }
  STORE_T(out, at, LOAD_T(in, at) * exp2(exponent * log2(fma(sum, weight, bias))));
}
