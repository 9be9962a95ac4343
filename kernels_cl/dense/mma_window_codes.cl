// The arithmetic of mma_window.cl for codes, which all have one type. CLAMPS_PATCH and CLAMPS_WINDOW
// say that no lookup follows. They and the two SATURATES make constants of the rules.

INLINE Packed finished_pixel(Coding coding, Quad sums, Quad factors) {
  coding.rules.has_residual = false;
  coding.rules.has_lookup = !CLAMPS_PATCH;
  coding.rules.only_saturates = SATURATES_PATCH;
  return finished_quad(coding, sums, factors, 0);
}

INLINE Packed finished_window(Coding coding, Quad sums, Quad factors) {
  if (MAXIMUM) return (sums.x | sums.y << 8) ^ TO_UNSIGNED;
  coding.rules.has_residual = false;
  coding.rules.has_lookup = !CLAMPS_WINDOW;
  coding.rules.only_saturates = SATURATES_WINDOW;
  return finished_quad(coding, sums, factors, 0);
}

INLINE Packed finished_projection(Coding coding, Quad sums, Quad factors, Packed residual) {
  coding.rules.has_lookup = coding.rules.only_saturates = false;
  return finished_quad(coding, sums, factors, residual);
}

// A warp past the last panel holds that panel's weights again.
INLINE Packed without_surplus(Packed values, int left) { return left > 0 ? values : 0; }

#if MAXIMUM

// A result has its even codes in the halves of x, and its odd ones in those of y, all unsigned.
INLINE void compute_run(Quad results[RUN], const Run* run, const __local TablePanel* table,
                        Coding coding) {
  uint2 columns[SPAN] = {0};
  UNROLLED(int i = 0; i < SPAN * TAPS; ++i) {
    const uint codes = pixel_or(run, i % TAPS, i / TAPS, TO_UNSIGNED) ^ TO_UNSIGNED;
    const uint2 halves = (uint2)(permuted(codes, 0, 0x4240), permuted(codes, 0, 0x4341));
    columns[i / TAPS] = i % TAPS == 0 ? halves : larger_bytes(columns[i / TAPS], halves);
  }
  UNROLLED(int i = 0; i < RUN; ++i) {
    uint2 largest = columns[i * STRIDE];
    UNROLLED(int across = 1; across < TAPS; ++across) {
      largest = larger_bytes(largest, columns[i * STRIDE + across]);
    }
    results[i] = largest.xyxy;
  }
}

#else

// For each channel, a word of its codes in up to four lines from `top` on. A lone line stays as it
// is, and its weights select the byte.
INLINE uint4 column_of(const Run* run, int top, int across, uint padding) {
  uint lines[4];
  UNROLLED(int i = 0; i < 4; ++i) {
    lines[i] = top + i < TAPS ? pixel_or(run, top + i, across, padding) : lines[0];
  }
  if (top + 1 == TAPS) return lines[0];
  const uint2 upper = (uint2)(permuted(lines[0], lines[1], 0x5140), permuted(lines[0], lines[1], 0x7362));
  if (top + 4 > TAPS) {
    return (uint4)(permuted(upper.x, lines[2], 0x4410), permuted(upper.x, lines[2], 0x5532),
                   permuted(upper.y, lines[2], 0x6610), permuted(upper.y, lines[2], 0x7732));
  }
  const uint2 lower = (uint2)(permuted(lines[2], lines[3], 0x5140), permuted(lines[2], lines[3], 0x7362));
  return (uint4)(permuted(upper.x, lower.x, 0x5410), permuted(upper.x, lower.x, 0x7632),
                 permuted(upper.y, lower.y, 0x5410), permuted(upper.y, lower.y, 0x7632));
}

// One dot product takes four taps that lie above each other.
INLINE void compute_run(Quad results[RUN], const Run* run, const __local TablePanel* table,
                        Coding coding) {
  const uint padding = (uchar)padding_of(coding) * 0x01010101U;
  UNROLLED(int i = 0; i < RUN; ++i) results[i] = table_entry(table, WINDOW_BIAS, run->quad);
  UNROLLED(int top = 0; top < TAPS; top += 4) {
    uint4 columns[SPAN];
    UNROLLED(int i = 0; i < SPAN; ++i) columns[i] = column_of(run, top, i, padding);
    UNROLLED(int across = 0; across < TAPS; ++across) {
      const uint4 taps = table_entry(table, FIRST_TAP + top / 4 * TAPS + across, run->quad);
      UNROLLED(int i = 0; i < RUN; ++i) {
        const uint4 v = columns[i * STRIDE + across], r = results[i];
        results[i] = (uint4)(add_dot(taps.x, v.x, r.x), add_dot(taps.y, v.y, r.y),
                             add_dot(taps.z, v.z, r.z), add_dot(taps.w, v.w, r.w));
      }
    }
  }
}

#endif
