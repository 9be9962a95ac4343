// Vectors of LANES floats, to and from the storage type T.

typedef PASTE(float, LANES) Lanes;
typedef PASTE(T, LANES) Stored;

#define VLOAD PASTE(vload, LANES)
#define VSTORE PASTE(vstore, LANES)

INLINE Lanes widen(Stored stored) {
#if STORES_F16
  return PASTE(vload_half, LANES)(0, (const half*)&stored);
#elif STORES_BF16
  return PASTE(as_float, LANES)(PASTE(convert_uint, LANES)(stored) << 16);
#else
  return stored;
#endif
}

// A GPU moves a vector in one access only if its type promises alignment.
INLINE bool is_aligned(const __global T* at) { return (size_t)at % sizeof(Stored) == 0; }

INLINE Lanes load_aligned(const __global T* at) { return widen(*(const __global Stored*)at); }
INLINE Lanes load_unaligned(const __global T* at) { return widen(VLOAD(0, at)); }

// Reads at most `count` elements; the other lanes are zero.
INLINE Lanes load_lanes(const __global T* at, int count) {
  if (count >= LANES) return is_aligned(at) ? load_aligned(at) : load_unaligned(at);
  float values[LANES] = {0};
#pragma unroll 1
  for (int i = 0; i < count; ++i) values[i] = LOAD_T(at, i);
  return VLOAD(0, values);
}

// Writes at most `count` elements.
INLINE void store_lanes(__global T* at, int count, Lanes lanes) {
#if STORES_F16
  if (count >= LANES) {
    PASTE(PASTE(vstore_half, LANES), _rte)(lanes, 0, (__global half*)at);
    return;
  }
#elif !STORES_BF16
  if (count >= LANES) {
    if (is_aligned(at)) {
      *(__global Lanes*)at = lanes;
    } else {
      VSTORE(lanes, 0, at);
    }
    return;
  }
#endif
  float values[LANES];
  VSTORE(lanes, 0, values);
#pragma unroll 1
  for (int i = 0; i < min(count, LANES); ++i) STORE_T(at, i, values[i]);
}
