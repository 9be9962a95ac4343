// Sums the patches that cover an element of a dense image; an element an item. The image is
// [N, channels, inner] in memory, with `inner` 1 for channels last. `starts` and `offsets` are
// those of `Coverage`.

__kernel void overlap_add(TENSOR(const float, patches), TENSOR(const float, bias),
                          TENSOR(float, out), TENSOR(const long, starts),
                          TENSOR(const long, offsets), int has_bias, uint count, uint channels,
                          uint inner, uint planes, uint height, uint width, long image_stride,
                          long channel_stride) {
  const uint at = get_global_id(0);
  if (at >= count) return;
  OPEN(patches);
  OPEN(bias);
  OPEN(out);
  OPEN(starts);
  OPEN(offsets);
  const uint channel = at / inner % channels;
  const uint pixel = at / inner / channels * inner + at % inner;
  const uint row = pixel / width;
  const uint plane = row / height;
  const __global long* z = starts + plane % planes;
  const __global long* y = starts + planes + row % height;
  const __global long* x = starts + planes + height + pixel % width;
  patches += plane / planes * image_stride + channel * channel_stride;

  float sum = has_bias ? bias[channel] : 0;
  for (long i = z[0]; i < z[1]; ++i) {
    for (long j = y[0]; j < y[1]; ++j) {
      for (long k = x[0]; k < x[1]; ++k) sum += patches[offsets[i] + offsets[j] + offsets[k]];
    }
  }
  out[at] = sum;
}
