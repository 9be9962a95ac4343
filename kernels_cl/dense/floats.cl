// How sums of floats start and end. Every tensor has the type T, but with FLOAT_BIAS the bias of
// 16-bit floats is float32. `activate` is defined ahead of this file. `left` is the number of
// columns from a pointer on, and may be negative.

typedef struct {
  float low, high;
} Coding;

#define CODING_PARAMETERS
#define CHAIN_PARAMETERS
#define CODING_IN_CHAIN(link, low, high) {low, high}
#define OPEN_CODING(low, high) {low, high}

// Moves on by this many matrices of the weights.
INLINE void skip_matrices(Coding* coding, int matrices) {}

// The element of x that stands for zero.
INLINE T padding_of(Coding coding) { return 0; }

// A weight as it is kept in a panel.
INLINE WEIGHT packed_weight(Coding coding, uint column, T weight) { return weight; }

EPILOGUE Lanes load_columns(const __global T* at, int left) {
  return left > 0 ? LOAD_LANES(at, 1, min(left, WIDTH)) : 0;
}

// A whole bias is WIDTH of them, and `aligned` vouches for IS_ALIGNED(at).
#if FLOAT_BIAS

typedef float Bias;

EPILOGUE Lanes load_bias_columns(const __global Bias* at, int left) {
  return left > 0 ? load_f32(at, 1, min(left, WIDTH)) : 0;
}

INLINE Lanes load_whole_bias(const __global Bias* at, bool aligned) {
  return aligned ? *(const __global Lanes*)at : WIDE(vload)(0, at);
}

#else

typedef T Bias;

INLINE Lanes load_bias_columns(const __global Bias* at, int left) { return load_columns(at, left); }

INLINE Lanes load_whole_bias(const __global Bias* at, bool aligned) {
  return WIDEN(load_stored(at, aligned));
}

#endif

// What each row's sums get besides the products.
INLINE Sums load_bias(Coding coding, uint column, const __global Bias* at, bool exists, int left) {
  return exists ? load_bias_columns(at, left) : 0;
}

// The residual, if it belongs in the sums.
INLINE Sums residual_sums(const __global T* at, int left) { return load_columns(at, left); }

INLINE Lanes finished(Coding coding, Lanes sums) {
  const Lanes activated = activate(sums);
  const Lanes raised = AT_LEAST(activated, (Lanes)coding.low);
  return AT_MOST(raised, (Lanes)coding.high);
}

EPILOGUE void store_columns(__global T* at, int left, Lanes sums, float low, float high) {
  const Coding coding = {low, high};
  STORE_LANES(at, 1, min(left, WIDTH), finished(coding, sums));
}

INLINE void store_sums(Coding coding, uint column, __global RESULT* y, const __global T* residual,
                       int left, Sums sums) {
  store_columns(y, left, sums, coding.low, coding.high);
}
