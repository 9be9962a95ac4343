// What every form is built on. T is the storage type, and `Lanes` (lanes.cl) is WIDTH neighbouring
// columns as floats. `activate` is defined ahead of this file.

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll") for

typedef struct {
  uint value, multiplier, shift;
} Divisor;

// For a `value` below 2^31. PoCL would make four multiplications of a `mul_hi`.
INLINE uint divide(uint value, Divisor divisor) {
  return ((uint)((ulong)value * divisor.multiplier >> 32) + value) >> divisor.shift;
}

// Removes the lowest digit from `number` and returns it.
INLINE uint take_digit(uint* number, Divisor radix) {
  const uint whole = *number;
  *number = divide(whole, radix);
  return whole - *number * radix.value;
}

// The caller vouches for whole vectors, which lanes.cl would check for.
INLINE Lanes load_aligned(const __global T* at) { return WIDEN(*(const __global WIDE(T)*)at); }
INLINE Lanes load_unaligned(const __global T* at) { return WIDEN(WIDE(vload)(0, at)); }

// `left` is the number of columns from `at` on, and may be negative.
EPILOGUE Lanes load_columns(const __global T* at, int left) {
  return left > 0 ? LOAD_LANES(at, 1, min(left, WIDTH)) : 0;
}

INLINE Lanes finished(Lanes sums, float low, float high) {
  const Lanes activated = activate(sums);
  const Lanes raised = AT_LEAST(activated, (Lanes)low);
  return AT_MOST(raised, (Lanes)high);
}

EPILOGUE void store_columns(__global T* at, int left, Lanes sums, float low, float high) {
  STORE_LANES(at, 1, min(left, WIDTH), finished(sums, low, high));
}

// Each buffer adds to the host's time for a launch, even if it is null: 0.1 to 0.3 us on an H100.
// So the forms that define RESIDUAL have the parameter only if they need it.
#if RESIDUAL
#define RESIDUAL_PARAMETER , const __global T* residual
#define RESIDUAL_OR(other) residual
#else
#define RESIDUAL_PARAMETER
#define RESIDUAL_OR(other) other
#endif
