// A shorter end than that of mma_finish.cl, for codes and 16-bit floats whose sums are complete in
// their owner's registers. A warp stores the same 32 columns of four rows at a time.

#if CODES

INLINE Quad bias_quad(const Job* job, const Product* p, uint column) {
  const Quad offsets = *(const __global Quad*)entry_at(job->coding, OFFSETS, column);
  return p->has_bias ? offsets + vload4(0, job->bias + column) : offsets;
}

INLINE Quad factors_quad(const Job* job, uint column) {
  return *(const __global Quad*)entry_at(job->coding, FACTORS, column);
}

INLINE bool looks_up(const Job* job) { return job->coding.rules.has_lookup; }
INLINE bool only_saturates(const Job* job) { return job->coding.rules.only_saturates; }

#else

INLINE Quad bias_quad(const Job* job, const Product* p, uint column) {
  return load_bias(job->coding, column, job->bias + column, p->has_bias, 4).s0123;
}

INLINE Quad factors_quad(const Job* job, uint column) { return 0; }
INLINE bool looks_up(const Job* job) { return false; }
INLINE bool only_saturates(const Job* job) { return false; }

#endif

typedef enum { ROUNDED, ADDED, LOOKED_UP, SATURATED } Ending;

// The ending is a constant, which leaves no branch on the rules.
INLINE void store_quads(const Owned* sums, const Job* job, const Product* p, Ending ending) {
  Coding coding = job->coding;
#if CODES
  coding.rules.has_residual = ending == ADDED;
  coding.rules.has_lookup = ending == LOOKED_UP;
  coding.rules.only_saturates = ending == SATURATED;
#endif
  UNROLLED(int v = 0; v < PANELS; ++v) {
    const uint column = job->column + 4 * owned_quad(v);
    if (column >= p->columns) return;
    const Quad bias = bias_quad(job, p, column), factors = factors_quad(job, column);
    const int first = job->row + owned_row(0);
    const __global T* residual = job->residual + (int)(first * p->residual_pitch + column);
    __global T* y = job->y + (int)(first * p->y_pitch + column);
    Packed residuals[2 * OCTETS] = {0};
    UNROLLED(int r = 0; r < 2 * OCTETS; ++r) {
      const int at = (r / 2 * 8 + r % 2) * p->residual_pitch;
      if (ending == ADDED && owned_row(r) < job->rows)
        residuals[r] = *(const __global Packed*)(residual + at);
    }
    UNROLLED(int r = 0; r < 2 * OCTETS; ++r) {
      const int at = (r / 2 * 8 + r % 2) * p->y_pitch;
      const Packed result = finished_quad(coding, quad_of(sums, r, v) + bias, factors, residuals[r]);
      if (owned_row(r) < job->rows) *(__global Packed*)(y + at) = result;
    }
  }
}

// The same for a whole group. Code for the other cases would take registers from all.
INLINE bool can_store_owned(const Job* job, const Product* p) {
  const size_t addresses = (size_t)job->residual | (size_t)job->y;
  const bool in_quads =
      addresses % sizeof(Packed) == 0 && (p->residual_pitch | p->y_pitch | p->columns) % 4 == 0;
  return in_quads && !(MAY_SPLIT && p->splits > 1) && !(has_residual(p) && looks_up(job));
}

INLINE void store_owned(const Owned* sums, const Job* job, const Product* p) {
  if (has_residual(p)) {
    store_quads(sums, job, p, ADDED);
  } else if (looks_up(job)) {
    store_quads(sums, job, p, LOOKED_UP);
  } else if (only_saturates(job)) {
    store_quads(sums, job, p, SATURATED);
  } else {
    store_quads(sums, job, p, ROUNDED);
  }
}
