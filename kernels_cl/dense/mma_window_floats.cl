// The arithmetic of mma_window.cl for floats, which have no factors. `activate_patch` and
// `activate_window` are defined ahead; an activation is either such a formula or a clamp.

INLINE Packed finished_pixel(Coding coding, Quad sums, Quad factors) {
  return CLAMPS_PATCH ? packed_within(sums, coding.low, coding.high)
                      : packed(EACH_OF(sums, activate_patch));
}

INLINE float4 window_result(Coding coding, Quad sums) {
  if (MAXIMUM) return sums;
  return CLAMPS_WINDOW ? clamped_quad(sums, coding.low, coding.high) : EACH_OF(sums, activate_window);
}

INLINE Packed finished_window(Coding coding, Quad sums, Quad factors) {
  return CLAMPS_WINDOW && !MAXIMUM ? packed_within(sums, coding.low, coding.high)
                                   : packed(window_result(coding, sums));
}

INLINE Packed finished_projection(Coding coding, Quad sums, Quad factors, Packed residual) {
  return finished_quad(coding, sums, factors, residual);
}

// An infinity in x leaves NaN in the channels past the last, which their zero weights would keep.
INLINE Packed without_surplus(Packed values, int left) {
#if WIDTH == 8
  values &= as_uint2(left >= 4 ? ~0UL : (1UL << 16 * max(left, 0)) - 1);
#endif
  return values;
}

// Without the activation.
INLINE void compute_run(Quad results[RUN], const Run* run, const __local TablePanel* table,
                        Coding coding) {
  const float4 neutral = MAXIMUM ? -INFINITY : 0;
  UNROLLED(int i = 0; i < RUN; ++i) {
    results[i] = MAXIMUM ? neutral : table_entry(table, WINDOW_BIAS, run->quad);
  }
  UNROLLED(int down = 0; down < TAPS; ++down) {
    float4 inputs[SPAN];
    UNROLLED(int i = 0; i < SPAN; ++i) inputs[i] = unpacked(pixel_or(run, down, i, packed(neutral)));
    UNROLLED(int across = 0; across < TAPS; ++across) {
      UNROLLED(int i = 0; i < RUN; ++i) {
        const float4 v = inputs[i * STRIDE + across], r = results[i];
#if MAXIMUM
        results[i] =
            (float4)(larger(r.x, v.x), larger(r.y, v.y), larger(r.z, v.z), larger(r.w, v.w));
#else
        results[i] = fma(v, table_entry(table, FIRST_TAP + down * TAPS + across, run->quad), r);
#endif
      }
    }
  }
}
