// Separable resampling, as compute/sampling/resampling.hpp defines it. A work-item folds CHANNELS
// channels of one cell, which share the cost of finding its taps. They lie `lanes` apart, so that
// neighbouring work-items read neighbouring memory in either layout.

#if MAXIMUM
#define EMPTY_FOLD (-INFINITY)
#define FOLD(most, term) ((term) > (most) || isnan(term) ? (term) : (most))
#else
#define EMPTY_FOLD 0.0f
#define FOLD(sum, term) ((sum) + (term))
#endif

#define EACH_CHANNEL(i) _Pragma("unroll") for (int i = 0; i < CHANNELS; ++i)
#define PLANE(i) a.planes[COLOR ? (i) : 0]

float finish(float value, float3 level, float coverage, float zero_point) {
  value = (value - level.x) * level.y;
  if (coverage < 1) value = coverage > 0 ? level.z + (value - level.z) * coverage : level.z;
  return INTEGER_OUT ? (isnan(value) ? 0 : rint(value)) + zero_point : value;
}

__kernel void resample(TENSOR(const IN, first), TENSOR(const IN, second), TENSOR(const IN, third),
                       TENSOR(const BOX, boxes), TENSOR(const int, indices),
                       TENSOR(const int, count), TENSOR(const float, levels), TENSOR(OUT, out),
                       Arguments a) {
  if (get_global_id(0) >= a.items) return;
  OPEN(first), OPEN(second), OPEN(third), OPEN(boxes), OPEN(indices), OPEN(count), OPEN(out);
  const Geometry geometry = a.geometry;
  uint rest = get_global_id(0);
  const uint lane = rest % a.lanes;
  const uint x = (rest /= a.lanes) % geometry.cells_across;
  const uint y = (rest /= geometry.cells_across) % geometry.cells_down;
  const uint channel = (rest /= geometry.cells_down) % a.chunks * CHANNELS * a.lanes + lane;
  const int box = rest / a.chunks;

  float folded[CHANNELS];
  EACH_CHANNEL(i) folded[i] = EMPTY_FOLD;
  float coverage = 0;
  int image;
  Walk down, across;
  if ((!geometry.has_count || box < *count) &&
      place(&geometry, boxes, indices, box, y, x, &image, &down, &across)) {
    coverage = down.coverage * across.coverage;
    // Channels past the last repeat it, which keeps branches out of the loops.
    const __global IN* sources[CHANNELS];
    EACH_CHANNEL(i) {
      sources[i] = (!COLOR || i == 0 ? first
                    : i == 1         ? second
                                     : third) +
                   PLANE(i).offset + image * PLANE(i).image_stride +
                   min(channel + i * a.lanes, a.channels - 1) * PLANE(i).channel_stride;
    }
    int row, column;
    float row_weight, column_weight;
    while (coverage > 0 && next_tap(&down, &row, &row_weight)) {
      float line[CHANNELS];
      EACH_CHANNEL(i) line[i] = EMPTY_FOLD;
      for (Walk walk = across; next_tap(&walk, &column, &column_weight);) {
        EACH_CHANNEL(i) {
          const long at = (row >> PLANE(i).row_shift) * PLANE(i).row_stride +
                          (column >> PLANE(i).pixel_shift) * PLANE(i).pixel_stride;
          const float value = LOAD_IN(sources[i] + at, 0) - PLANE(i).zero_point;
          line[i] = FOLD(line[i], column_weight * value);
        }
      }
      EACH_CHANNEL(i) folded[i] = FOLD(folded[i], row_weight * line[i]);
    }
  }

#if COLOR
  const float luma = a.luma * folded[0], p = folded[1], q = folded[2];
  folded[0] = clamp(luma + a.first_q * q, 0.0f, 255.0f);
  folded[1] = clamp(luma + a.middle_p * p + a.middle_q * q, 0.0f, 255.0f);
  folded[2] = clamp(luma + a.last_p * p, 0.0f, 255.0f);
#endif

  out += box * a.out_strides[0] + y * a.out_strides[2] + x * a.out_strides[3];
  EACH_CHANNEL(i) {
    const uint c = channel + i * a.lanes;
    if (c < a.channels) {
      const float value = finish(folded[i], vload3(c, levels), coverage, a.out_zero_point);
      STORE_OUT(out + c * a.out_strides[1], 0, value);
    }
  }
}
